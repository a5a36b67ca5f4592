# Draws a figure of `width` by `height` inches as SVG, PNG and PDF, by the commands in `drawing`.

# The scales make type, lines and markers the same size in all three formats.
set terminal svg size width * 96, height * 96 dynamic enhanced background 'white' \
    font text_font fontscale 1.333
set output name . '.svg'
eval drawing

finer = dots_per_inch / 96.0
set terminal pngcairo size width * dots_per_inch, height * dots_per_inch enhanced \
    background 'white' font text_font fontscale finer linewidth finer pointscale finer
set output name . '.png'
eval drawing

set terminal pdfcairo size width, height enhanced font text_font fontscale 0.75 linewidth 1.3 \
    pointscale 0.75
set output name . '.pdf'
eval drawing

unset output
