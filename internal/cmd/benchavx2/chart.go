package main

import (
	"fmt"
	"html"
)

type bar struct {
	label   string
	speedUp float64
}

// chart draws the bars as an SVG image, with a line where the two sides are level.
func chart(machine string, bars []bar) []byte {
	const width, left, top, step, longest = 720, 180, 56, 16, 480
	most := 1.0
	for _, b := range bars {
		most = max(most, b.speedUp)
	}
	bottom := top + step*len(bars)
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="20" font-size="14">Speed-up over a plain Go loop, or for built-in kernels their Go twin</text>
<text x="10" y="38">%s</text>
`, width, bottom+10, html.EscapeString(machine))
	for i, b := range bars {
		y, length := top+step*i, longest*b.speedUp/most
		out = fmt.Appendf(out, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="12" fill="#3b6ea5"/><text x="%.0f" y="%d">%.1fx</text>
`, left-6, y+10, html.EscapeString(b.label), left, y, length, left+length+4, y+10, b.speedUp)
	}
	return fmt.Appendf(out, "<path d=\"M%.0f %dV%d\" stroke=\"#c33\"/>\n</svg>\n", left+longest/most, top-4, bottom)
}
