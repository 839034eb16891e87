package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
)

// curve is one run's share of infectious people on each day, in per cent.
type curve struct {
	beta   float64
	shares []float64
}

func readCurves(path string) (curves []curve, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	for i := 1; i < len(rows) && err == nil; i++ {
		number := func(column string) (v float64) {
			if at := slices.Index(rows[0], column); at < 0 {
				err = fmt.Errorf("%s has no column %s", path, column)
			} else if err == nil {
				v, err = strconv.ParseFloat(rows[i][at], 64)
			}
			return v
		}
		if number("step") == 0 || curves == nil {
			curves = append(curves, curve{beta: number("Beta")})
		}
		last := &curves[len(curves)-1]
		last.shares = append(last.shares, 100*number("infectious")/number("People"))
	}
	return curves, err
}

// roundUp returns 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	return power * [...]float64{1, 1, 2, 5, 5, 5, 10, 10, 10, 10, 10, 10}[int(math.Ceil(x/power))]
}

// plot draws a line for each run, with a colour for each rate of infection.
func plot(path, results string) error {
	curves, err := readCurves(results)
	if err != nil {
		return err
	}
	const left, top, width, height = 56, 44, 560, 280
	days, peak := 1.0, 0.01
	for _, c := range curves {
		days, peak = max(days, float64(len(c.shares)-1)), max(peak, slices.Max(c.shares))
	}
	rise := roundUp(peak / 5)
	peak = rise * math.Ceil(peak/rise)
	x := func(day float64) float64 { return left + width*day/days }
	y := func(share float64) float64 { return top + height*(1-share/peak) }

	svg := []byte(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 370" font-family="sans-serif" font-size="12" fill="#333">
<rect width="720" height="370" fill="#fff"/><text x="56" y="24" font-size="15">Share of the people who are infectious</text>
<text x="336" y="362" text-anchor="middle">day</text>
`)
	for share := 0.0; share < peak+rise/2; share += rise {
		svg = fmt.Appendf(svg, `<path d="M%d %.1fh%d" stroke="#ddd"/><text x="%d" y="%.1f" text-anchor="end">%.3g%%</text>`+"\n", left, y(share), width, left-8, y(share)+4, share)
	}
	for day := 0.0; day <= days; day += roundUp(max(1, days/8)) {
		svg = fmt.Appendf(svg, `<text x="%.1f" y="%d" text-anchor="middle">%g</text>`+"\n", x(day), top+height+18, day)
	}
	colours, rates := [...]string{"#3b6fb6", "#2a9d8f", "#c9a100", "#e76f2e", "#b5233c"}, 0
	for i, c := range curves {
		if i == 0 || c.beta != curves[i-1].beta {
			rates++
			svg = fmt.Appendf(svg, `<text x="632" y="%d" fill="%s">β = %g</text>`+"\n", top+20*rates, colours[(rates-1)%len(colours)], c.beta)
		}
		svg = fmt.Appendf(svg, `<polyline fill="none" opacity="0.8" stroke="%s" points="`, colours[(rates-1)%len(colours)])
		for day, share := range c.shares {
			svg = fmt.Appendf(svg, "%.1f,%.1f ", x(float64(day)), y(share))
		}
		svg = append(svg, "\"/>\n"...)
	}
	return os.WriteFile(path, append(svg, "</svg>\n"...), 0o666)
}
