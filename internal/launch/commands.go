package launch

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Again returns the command that runs a test in a process of its own, with further settings of the
// environment. If the test counts coverage, so does that process.
func Again(t *testing.T, environment ...string) *exec.Cmd {
	args := []string{"-test.v", "-test.run=^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"}
	if dir := flag.Lookup("test.gocoverdir").Value.String(); dir != "" {
		args = append(args, "-test.gocoverdir="+dir)
	}
	child := exec.CommandContext(t.Context(), os.Args[0], args...)
	child.Env = append(os.Environ(), environment...)
	return child
}

// BuildCommand returns the command that builds a program. If the test counts coverage, so does the program.
func BuildCommand(output, pkg string) []string {
	command := []string{"go", "build", "-o", output}
	if testing.CoverMode() != "" {
		command = append(command, "-covermode", testing.CoverMode(), "-coverpkg", "github.com/basalt/basalt/...")
	}
	return append(command, pkg)
}
