package record

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/basalt/basalt/internal/replacefile"
)

// Join writes the rows of some closed tables, one after another, to one file. The tables must have the
// same format and columns. After an error, a file that was at the path is as it was.
func Join(path string, format Format, dirs ...string) error {
	if len(dirs) == 0 {
		return errors.New("record: Join needs a table")
	}
	return named(path, replacefile.Write(path, func(dst io.Writer) error {
		var out Writer
		var fields []ColumnInfo
		for _, dir := range dirs {
			f, _, err := readFolder(dir, format)
			if err == nil {
				err = f.checkWhole()
			}
			switch {
			case err != nil:
			case out == nil:
				fields = f.Fields
				out, err = format.NewWriter(dst, fields)
			case !slices.Equal(fields, f.Fields):
				err = fmt.Errorf("its columns are not those of %s", dirs[0])
			}
			if err == nil {
				_, err = copyFiles(out, f.paths(f.files), math.MaxUint64)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", dir, err)
			}
		}
		return out.Close()
	}))
}
