package inspect

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/basalt/basalt/ecs"
)

const frameEvery = time.Second / 20

// frameClock spaces the pictures out, for all pages together. One that comes late lets the next come early.
type frameClock struct {
	sync.Mutex
	next time.Time
}

func (c *frameClock) turn() time.Duration {
	c.Lock()
	defer c.Unlock()
	if earliest := time.Now().Add(-frameEvery); c.next.Before(earliest) {
		c.next = earliest
	}
	wait := min(time.Until(c.next), time.Second)
	c.next = time.Now().Add(wait + frameEvery)
	return wait
}

type frameRequest struct {
	View     view
	Have     uint64 // the serial of the page's picture of this view, or 0
	Selected handle
}

// frame goes as its length, its JSON, the shades of each layer, and those of the dots.
type frame struct {
	Status          status
	Box             *box // nil if the page's picture is up to date
	Colours         scale
	Layers          []layer
	Placed, Visible int
	Selected        *[2]float64
}

type canvas struct {
	dots   []uint32
	shades []byte
}

func (in *Inspector) serveFrame(w http.ResponseWriter, r *http.Request) {
	request, err := decode[frameRequest](w, r)
	c, _ := in.canvases.Get().(*canvas)
	if c == nil {
		c = new(canvas)
	}
	var f frame
	if err == nil {
		time.Sleep(in.frames.turn())
		f, err = ask(r.Context(), in, func() (frame, error) { return in.capture(request, c) })
	}
	if err != nil {
		reply(w, "", err)
		return
	}
	defer in.canvases.Put(c)
	var parts [][]byte
	for _, l := range f.Layers {
		parts = append(parts, l.shades)
	}
	if f.Box != nil {
		f.Visible = c.paint(request.View.Width, request.View.Height)
		parts = append(parts, c.shades)
	}
	text, err := json.Marshal(f)
	reply(w, "application/octet-stream", err, append([][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text}, parts...)...)
}

func (in *Inspector) capture(request frameRequest, c *canvas) (f frame, _ error) {
	if f.Status, _ = in.status(struct{}{}); request.Have == in.serial {
		return f, nil
	}
	s, err := in.sceneOf(request.View)
	if err != nil {
		return f, err
	}
	c.dots = s.place(c.dots[:0])
	return frame{f.Status, s.Box, s.colours, s.layers(), len(c.dots), 0, s.locate(ecs.Entity(request.Selected))}, nil
}

// paint draws the dots, the larger the fewer there are, and returns how many are in view.
func (c *canvas) paint(width, height int) (visible int) {
	shades := slices.Grow(c.shades[:0], width*height)[:width*height]
	clear(shades)
	for _, dot := range c.dots {
		if dot != 0 {
			shades[dot>>8] = byte(dot)
			visible++
		}
	}
	c.shades = shades
	radius := min(int(math.Sqrt(float64(width*height)/float64(visible+1))/6), 4)
	for i := 0; radius > 0 && i < len(c.dots); i++ {
		x, y := int(c.dots[i]>>8)%width, int(c.dots[i]>>8)/width
		for dy := max(-radius, -y); c.dots[i] != 0 && dy <= min(radius, height-1-y); dy++ {
			for dx := max(-radius, -x); dx <= min(radius, width-1-x); dx++ {
				if dx*dx+dy*dy <= radius*radius+radius-1 {
					shades[(y+dy)*width+x+dx] = byte(c.dots[i])
				}
			}
		}
	}
	return visible
}
