# Each file becomes a C string. Meson configures again when one of them changes.
embedded = configuration_data()
foreach name, path : {
  'figure': '../../plots/figure.gp',
  'panels': '../../plots/panels.gp',
  'styles': '../../plots/styles.gp',
  'page_style': 'report.css',
  'claims': '../../configs/claims.csv',
  'claim_sources': '../../configs/claims-sources.csv',
}
  text = import('fs').read(path).replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?')
  embedded.set(name, '"' + text.replace('\n', '\\n"\n"') + '"')
endforeach

driver_sources += configure_file(input: 'embedded.c.in', output: 'embedded.c',
  configuration: embedded)
driver_sources += files(
  'chart.c',
  'claims.c',
  'compare.c',
  'comparison.c',
  'comparison_figures.c',
  'document.c',
  'escape.c',
  'evidence.c',
  'figures.c',
  'gate.c',
  'gnuplot.c',
  'html.c',
  'listing.c',
  'listing_latex.c',
  'matching.c',
  'metric.c',
  'provenance.c',
  'report.c',
  'results.c',
  'statistics.c',
  'summary.c',
  'tables.c',
  'ticks.c',
  'words.c',
)
driver_deps += dependency('nettle')
