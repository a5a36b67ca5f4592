# Fonts, colours, markers and dashes. A series has a style number from 0, which is the same in every
# figure.
#
# Colours and markers repeat at different periods, so their pairs do not. Each marker has its own
# shape or fill and each line its own dashes, so the figures also read in grey. The first markers
# are open, since exact methods draw their accuracies on top of each other.

array colours = ['#000000', '#d55e00', '#0072b2', '#009e73', '#cc79a7', '#e69f00', \
                 '#56b4e9', '#882255', '#332288', '#999933', '#777777', '#44aa99']
array greys = ['#000000', '#505050', '#808080']
array markers = [4, 6, 8, 2, 12, 10, 7, 5, 9, 13, 11, 1, 3]

colour(s) = grey ? greys[style[s] % |greys| + 1] : colours[style[s] % |colours| + 1]
marker(s) = markers[style[s] % |markers| + 1]
size(s) = em * (marker(s) > 3 && marker(s) % 2 ? 0.6 : 0.8)   # filled markers are the smaller
dashes(s) = style[s] % 5 + 1

set dashtype 1 solid
set dashtype 2 (14, 8)
set dashtype 3 (2, 7)
set dashtype 4 (18, 7, 2, 7)
set dashtype 5 (7, 9)

# The colour of a heat map, from white at 0 to its darkest at 1.
blend(darkest, share) = int(255.5 - (255 - darkest) * share)
shade(share) = grey ? 65793 * blend(20, share) : \
    65536 * blend(8, share) + 256 * blend(60, share) + blend(130, share)

# Every length that makes room for text is multiplied by `em`.
em = font_size / 8.5
font_of(points) = sprintf('sans-serif,%.2f', points)
small(share) = font_of(share * (font_size - 0.5))
heading_font = font_of(10.5 * em)
text_font = font_of(font_size)
small_font = small(1)

heading_height = em * (heading_count ? 0.1 + 0.2 * heading_count : 0.02)

# From inches, measured from the top left corner, to gnuplot's screen coordinates.
across(inches) = inches / width
down(inches) = 1 - inches / height

# Users' text is always shown `noenhanced`, so that _ and ^ in a name are not taken for markup.
set_heading = 'do for [i = 1:heading_count] { set label heading[i] ' . \
    'at screen 0.5, screen down(em * (0.2 * i - 0.04)) center font heading_font noenhanced }'
