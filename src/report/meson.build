# Each file becomes a C string. Meson configures again when one of them changes.
embedded = configuration_data()
foreach name, path : {
  'figure': '../../plots/figure.gp',
  'panels': '../../plots/panels.gp',
  'styles': '../../plots/styles.gp',
  'page_style': 'render/report.css',
  'claims': '../../configs/claims.csv',
  'claim_sources': '../../configs/claims-sources.csv',
}
  text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?')
  embedded.set(name, '"' + text.replace('\n', '\\n"\n"') + '"')
endforeach

driver_sources += configure_file(input: 'render/embedded.c.in', output: 'embedded.c',
  configuration: embedded)
driver_sources += files(
  'claims/claims.c',
  'claims/evidence.c',
  'compare/compare.c',
  'compare/comparison.c',
  'compare/comparison_figures.c',
  'compare/gate.c',
  'compare/matching.c',
  'render/chart.c',
  'render/chart_script.c',
  'render/document.c',
  'render/escape.c',
  'render/gnuplot.c',
  'render/html.c',
  'render/palette.c',
  'render/text_table.c',
  'render/text_table_latex.c',
  'render/ticks.c',
  'render/wording.c',
  'report.c',
  'sections/figures.c',
  'sections/provenance.c',
  'sections/tables.c',
  'stats/results.c',
  'stats/shown_measure.c',
  'stats/statistics.c',
  'stats/summary.c',
)
driver_deps += [nettle, dependency('libutf8proc', version: oldest['libutf8proc'])]
