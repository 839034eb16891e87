// Package docs_test holds the manual to the code.
package docs_test

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

// filesEnding returns the text of the files under the module's root, by path.
func filesEnding(t *testing.T, suffix string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, suffix) {
			var text []byte
			text, err = os.ReadFile(path)
			files[path] = string(text)
		}
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

// A snippet that is not a whole program must be an excerpt of code that compiles.
func TestSnippetsAreExcerpts(t *testing.T) {
	var code strings.Builder
	for _, text := range filesEnding(t, ".go") {
		code.WriteString(squeeze(text))
	}
	for page, text := range filesEnding(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			if !strings.HasPrefix(block[1], "package main") {
				assert.True(t, strings.Contains(code.String(), squeeze(block[1])), "%s: no Go file has:\n%s", page, block[1])
			}
		}
	}
}

func TestProgramsPrintWhatTheirLastCommentSays(t *testing.T) {
	if runtime.GOARCH == "wasm" || os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("needs to run the go command")
	}
	programs := 0
	for page, text := range filesEnding(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			if program := block[1]; strings.HasPrefix(program, "package main") {
				file := filepath.Join(t.TempDir(), "main.go")
				require.NoError(t, os.WriteFile(file, []byte(program), 0o600))
				out, err := exec.Command("go", "run", file).CombinedOutput()
				require.NoError(t, err, "%s: %s", page, out)
				assert.True(t, strings.HasSuffix(program, "// "+string(out)+"}\n"), "%s printed %s", page, out)
				programs++
			}
		}
	}
	assert.Positive(t, programs)
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := filesEnding(t, ".md")
	for page, text := range pages {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(text, "")
		for _, target := range link.FindAllStringSubmatch(prose, -1) {
			path := filepath.Join(filepath.Dir(page), cmp.Or(target[1], filepath.Base(page)))
			_, err := os.Stat(path)
			if assert.NoError(t, err, page); target[2] != "" {
				heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(target[2], "-", ".") + `$`)
				assert.True(t, heading.MatchString(pages[path]), "%s has no heading for %s", page, target[0])
			}
		}
	}
}
