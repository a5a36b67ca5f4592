# Lays out one figure and draws it as SVG, PNG and PDF. It is loaded by NAME.gp, which holds the
# figure's text and ranges; NAME.dat holds its points.
#
# Lengths are in inches, and the figure is as wide as the text of a thesis page.

load 'styles.gp'

width = 6.4
columns = panel_count > 1 && x_name_count == 0 ? 2 : 1
rows = (panel_count + columns - 1) / columns

# Room round a panel's frame, for its caption, ticks and labels.
longest_name = 0
do for [i = 1:x_name_count] {
    if (strlen(x_name[i]) > longest_name) { longest_name = strlen(x_name[i]) }
}
names_slant = longest_name * x_name_count > 72
above = 0.28
below = names_slant ? 0.35 + 0.04 * longest_name : 0.5
left = 0.66 + (longest_y_tick > 5 ? 0.07 * (longest_y_tick - 5) : 0)
right = 0.12

panel_width = width / columns
panel_height = above + below + (panel_count > 1 ? 1.85 : 2.9)
heading_height = 0.1 + 0.2 * heading_count
notes_height = 0.06 + 0.125 * note_count

# The legend takes the place of a missing panel if it fits there, and otherwise goes underneath.
longest_label = 0
do for [s = 1:series_count] {
    if (strlen(series[s]) > longest_label) { longest_label = strlen(series[s]) }
}
entry_width = 0.62 + 0.063 * longest_label
entry_height = 0.17
legend_inside = rows * columns > panel_count && entry_width < panel_width - 0.3 && \
    series_count * entry_height < panel_height - above
if (legend_inside) {
    legend_rows = series_count
    legend_height = 0
    legend_left = width - (entry_width < panel_width - left ? panel_width - left : entry_width)
    legend_top = heading_height + (rows - 1) * panel_height + above
} else {
    legend_columns = entry_width < width / 2 ? int((width - 0.1) / entry_width) : 1
    legend_rows = (series_count + legend_columns - 1) / legend_columns
    legend_columns = (series_count + legend_rows - 1) / legend_rows
    legend_height = legend_rows * entry_height + 0.08
    legend_left = entry_width < width ? (width - legend_columns * entry_width) / 2 + 0.08 : 0.05
    legend_top = heading_height + rows * panel_height
}
height = heading_height + rows * panel_height + legend_height + notes_height

# From inches, measured from the top left corner, to gnuplot's screen coordinates.
across(inches) = inches / width
down(inches) = 1 - inches / height

# The scales make type, lines and markers the same size in all three formats.
set terminal svg size width * 96, height * 96 dynamic enhanced background 'white' \
    font text_font fontscale 1.333
set output name . '.svg'
load 'panels.gp'

set terminal pngcairo size width * 200, height * 200 enhanced background 'white' \
    font text_font fontscale 2.083 linewidth 2.083 pointscale 2.083
set output name . '.png'
load 'panels.gp'

set terminal pdfcairo size width, height enhanced font text_font fontscale 0.75 linewidth 1.3 \
    pointscale 0.75
set output name . '.pdf'
load 'panels.gp'

unset output
