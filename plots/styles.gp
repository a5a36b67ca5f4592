# How the series look. A series has a style number from 0, which is the same in every figure.
#
# Colours and markers repeat at different periods, so their pairs do not. Each marker has its own
# shape or fill and each line its own dashes, so the figures also read in grey. The first markers
# are open, since exact methods draw their accuracies on top of each other.

array colours = ['#000000', '#d55e00', '#0072b2', '#009e73', '#cc79a7', '#e69f00', \
                 '#56b4e9', '#882255', '#332288', '#999933', '#777777', '#44aa99']
array markers = [4, 6, 8, 2, 12, 10, 7, 5, 9, 13, 11, 1, 3]

colour(s) = colours[style[s] % |colours| + 1]
marker(s) = markers[style[s] % |markers| + 1]
size(s) = marker(s) > 3 && marker(s) % 2 ? 0.6 : 0.8   # filled markers are the smaller
dashes(s) = style[s] % 5 + 1

set dashtype 1 solid
set dashtype 2 (14, 8)
set dashtype 3 (2, 7)
set dashtype 4 (18, 7, 2, 7)
set dashtype 5 (7, 9)

do for [s = 1:series_count] {
    set style line s linecolor rgb colour(s) linewidth 1.3 dashtype dashes(s) \
        pointtype marker(s) pointsize size(s)
}

family = 'sans-serif'
heading_font = family . ',10.5'
text_font = family . ',8.5'
small_font = family . ',8'
note_font = family . ',6.5'
