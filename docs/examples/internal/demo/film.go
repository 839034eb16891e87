package demo

import (
	"errors"
	"image"
	"image/color"
	"image/gif"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/basalt/basalt/ecs"
)

// Hue is a colour to draw in.
type Hue uint8

// The hues. Where they meet, the later one covers the earlier.
const (
	Green Hue = iota
	Blue
	White
	Orange
	hues
)

const (
	side      = 240 // pixels
	shades    = 6
	maxFrames = 60
)

// Canvas is a square picture, from (0, 0) at the bottom left to (1, 1). A pixel
// gets brighter the more often it is drawn.
type Canvas struct{ hits [side * side][hues]uint32 }

// Dot draws a square of at least one pixel, with its bottom left at (x, y).
func (c *Canvas) Dot(x, y, size float64, hue Hue) {
	if !(x >= 0 && x < 1 && y >= 0 && y < 1) {
		return
	}
	left, bottom, right, top := pixel(x), pixel(y), pixel(x+size), pixel(y+size)
	for row := bottom; row < min(side, max(bottom+1, top)); row++ {
		for column := left; column < min(side, max(left+1, right)); column++ {
			c.hits[(side-1-row)*side+column][hue]++
		}
	}
}

// Cell fills a cell of a square space, of which at most 120 by 120 are shown.
func (c *Canvas) Cell(cell ecs.Cell, space ecs.Space, hue Hue) {
	view := float64(min(space.X, side/2))
	c.Dot(float64(cell.X)/view, float64(cell.Y)/view, 1/view, hue)
}

func pixel(x float64) int { return int(x*side + 0.5) }

func palette() color.Palette {
	colors := color.Palette{color.RGBA{13, 17, 23, 255}}
	for _, dim := range [hues][3]int{Green: {30, 90, 45}, Blue: {45, 110, 200}, White: {215, 215, 215}, Orange: {225, 85, 25}} {
		for shade := range shades {
			lighten := func(v int) uint8 { return uint8(v + (255-v)*shade/shades) }
			colors = append(colors, color.RGBA{lighten(dim[0]), lighten(dim[1]), lighten(dim[2]), 255})
		}
	}
	return colors
}

func (c *Canvas) image() *image.Paletted {
	frame := image.NewPaletted(image.Rect(0, 0, side, side), palette())
	for i := range c.hits {
		for hue, hits := range c.hits[i] {
			if hits > 0 {
				frame.Pix[i] = uint8(hue*shades + min(shades, bits.Len32(hits)))
			}
		}
	}
	return frame
}

// film collects frames for a GIF. A nil film does nothing.
type film struct {
	path   string
	file   *os.File // beside path, so that a failed run leaves an older GIF whole
	draw   func(*Canvas)
	every  int
	canvas Canvas
	gif    gif.GIF
}

func newFilm(path string, steps int, draw func(*Canvas)) (*film, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return nil, err
	}
	return &film{path: path, file: file, draw: draw, every: max(steps-1, 0)/maxFrames + 1}, nil
}

func (f *film) shoot(step int) {
	if f != nil && step%f.every == 0 {
		clear(f.canvas.hits[:])
		f.draw(&f.canvas)
		f.gif.Image, f.gif.Delay = append(f.gif.Image, f.canvas.image()), append(f.gif.Delay, 8)
	}
}

func (f *film) save() error {
	if f == nil {
		return nil
	}
	if len(f.gif.Image) == 0 {
		f.shoot(0)
	}
	_ = f.file.Chmod(0o644) // not every system has modes
	if err := errors.Join(gif.EncodeAll(f.file, &f.gif), f.file.Close()); err != nil {
		return err
	}
	return os.Rename(f.file.Name(), f.path)
}

// discard removes the unfinished file, if there is one.
func (f *film) discard() {
	if f != nil {
		f.file.Close()
		os.Remove(f.file.Name())
	}
}
