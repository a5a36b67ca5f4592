# Draws the lines, boxes and text that NAME.gp has set. Their positions are in inches from the top
# left corner, below the heading.

height = heading_height + canvas_height
set margins 0, 0, 0, 0
set xrange [0:width]
set yrange [canvas_height:-heading_height]
unset border
unset tics
unset key
eval set_heading

drawing = 'plot -height - 1'   # nothing that shows
load 'formats.gp'
