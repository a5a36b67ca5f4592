# Lays out a figure of panels. It is loaded by NAME.gp, which holds the figure's text, ranges and
# width; NAME.dat holds its points. Lengths are in inches.

load 'styles.gp'

do for [s = 1:series_count] {
    set style line s linecolor rgb colour(s) linewidth 1.3 dashtype dashes(s) \
        pointtype marker(s) pointsize marker_scale * size(s)
}

greater(a, b) = a > b ? a : b
lesser(a, b) = a < b ? a : b
rows = (panel_count + columns - 1) / columns
panel_width = width / columns
character = 0.067 * em

# Room round a panel's frame, for its caption, ticks and labels. Names that do not fit beside each
# other slant, and the first of them may then need more room on its left.
above = em * (panel_count > 1 || strlen(caption[1]) ? 0.28 : 0.08)
left = em * (0.66 + 0.07 * greater(longest_y_tick - 5, 0))
right = em * 0.12
longest_name = 0
do for [i = 1:x_name_count] { longest_name = greater(longest_name, strlen(x_name[i])) }
slot = (panel_width - left - right) / greater(x_name_count, 1)
slant = longest_name == 0 || (longest_name + 1) * character < slot ? 0 : slot > 0.26 * em ? 30 : 60
do for [i = 1:(slant ? x_name_count : 0)] {
    left = greater(left, strlen(x_name[i]) * character * cos(slant * pi / 180) - (i - 0.7) * slot)
}
left = lesser(left, panel_width / 2)
below = em * (strlen(x_label[1]) ? 0.2 : 0) + \
    greater(0.3 * em, 0.18 * em + 0.9 * longest_name * character * sin(slant * pi / 180))

frame_width = panel_width - left - right
frame_height = greater(1.45 * em, panel_count == 1 ? 0.52 * frame_width : \
    columns == 2 ? 0.76 * frame_width : 0.33 * frame_width)
panel_height = above + below + frame_height

# The legend takes the place of a missing panel if it fits there, and otherwise goes underneath.
longest_label = 0
do for [s = 1:legend_count] { longest_label = greater(longest_label, label_length[s]) }
sample_width = em * ((sum [s = 1:series_count] joined[s]) ? 0.4 : 0.14)
entry_width = sample_width + em * 0.22 + character * longest_label
entry_height = em * (0.04 + 0.13 * label_lines)
legend_inside = rows * columns > panel_count && entry_width < panel_width - 0.3 && \
    legend_count * entry_height < panel_height - above
if (legend_inside || legend_count == 0) {
    legend_rows = legend_count
    legend_height = 0
    legend_left = width - greater(panel_width - left, entry_width)
    legend_top = heading_height + (rows - 1) * panel_height + above
} else {
    legend_columns = greater(int((width - 0.1) / entry_width), 1)
    legend_rows = (legend_count + legend_columns - 1) / legend_columns
    legend_columns = (legend_count + legend_rows - 1) / legend_rows
    legend_height = legend_rows * entry_height + 0.08
    legend_left = greater((width - legend_columns * entry_width) / 2 + 0.08, 0.05)
    legend_top = heading_height + rows * panel_height
}
height = heading_height + rows * panel_height + legend_height + 0.04

drawing = "load 'panels.gp'"
load 'formats.gp'
