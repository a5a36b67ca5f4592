# Draws the heading, the legend and the panels, as figure.gp has laid them out.

set multiplot
unset key
set border 3 linewidth 0.8
set tics nomirror out scale 0.6, 0.3 font small_font
set grid xtics ytics linetype 1 linewidth 0.5 linecolor rgb '#e2e2e2'
set errorbars 0.7 linewidth 0.8 dashtype solid
set pointintervalbox 0

eval set_heading
do for [s = 1:legend_count] {
    entry_x = legend_left + (s - 1) / legend_rows * entry_width
    entry_y = down(legend_top + ((s - 1) % legend_rows) * entry_height + 0.085 * em)
    if (joined[s]) {
        set arrow from screen across(entry_x), screen entry_y \
            to screen across(entry_x + sample_width), screen entry_y nohead linestyle s
    }
    set label '' at screen across(entry_x + sample_width / 2), screen entry_y point linestyle s
    set label series[s] at screen across(entry_x + sample_width + 0.06 * em), screen entry_y left \
        font small_font noenhanced
}

# A tick's label is a format, in which a per cent sign must be doubled.
literal(text) = (cut = strstrt(text, '%')) ? \
    text[1:cut] . '%' . literal(text[strstrt(text, '%') + 1:*]) : text

do for [p = 1:panel_count] {
    panel_x = (p - 1) % columns * panel_width
    panel_y = heading_height + (p - 1) / columns * panel_height
    set lmargin at screen across(panel_x + left)
    set rmargin at screen across(panel_x + panel_width - right)
    set tmargin at screen down(panel_y + above)
    set bmargin at screen down(panel_y + panel_height - below)

    letter = panel_count > 1 ? sprintf('(%s) ', 'abcd'[p:p]) : ''
    set label letter . caption[p] at graph 0, screen down(panel_y + above - 0.13 * em) \
        left noenhanced
    set label x_label[p] at graph 0.5, screen down(panel_y + panel_height - 0.15 * em) \
        center noenhanced
    set label y_label[p] at screen across(panel_x + 0.14 * em), graph 0.5 \
        center rotate by 90 noenhanced

    unset logscale
    set xrange [x_from[p]:x_to[p]]
    set yrange [y_from[p]:y_to[p]]
    if (x_log[p]) { set logscale x }
    if (y_log[p]) { set logscale y }
    eval 'set xtics offset 0, 0.25 ' . x_ticks[p]
    eval 'set ytics offset 0.4, 0 ' . y_ticks[p]
    do for [i = 1:x_name_count] { set xtics noenhanced add (literal(x_name[i]) i - 1) }
    if (slant) { set xtics rotate by slant right }
    if (is_ratio[p]) {
        set arrow from graph 0, first 1 to graph 1, first 1 nohead linecolor rgb '#909090' back
    }

    # Block i of the panel's data belongs to series of(i). A guide comes after them.
    data = name . '.dat'
    of(i) = int(word(drawn[p], i))
    block(i) = first_block[p] + i - 1
    count = words(drawn[p])
    plot for [i = 1:has_guide[p]] data index block(count + has_guide[p]) using 1:2 \
            with lines linewidth 2.5 linecolor rgb '#b8b8b8', \
        for [i = 1:count] data index block(i) using 1:($4 > $3 ? $2 : NaN):3:4 \
            with yerrorbars linestyle of(i) pointsize 0, \
        for [i = 1:count] data index block(i) using 1:(is_joined[p] ? $2 : NaN) \
            with lines linestyle of(i), \
        for [i = 1:count] data index block(i) using 1:2 with points linestyle of(i), \
        for [i = 1:count] data index block(i) using 1:2:(word('* ‡ *‡', int($5))) \
            with labels left offset 0.55, 0.3 font text_font textcolor linestyle of(i) noenhanced

    unset label
    unset arrow
}
unset multiplot
