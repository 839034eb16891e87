package launch

import "testing"

// BuildCommand returns the command that builds a program. If the test counts coverage, so does the program.
func BuildCommand(output, pkg string) []string {
	command := []string{"go", "build", "-o", output}
	if testing.CoverMode() != "" {
		command = append(command, "-covermode", testing.CoverMode(), "-coverpkg", "github.com/basalt/basalt/...")
	}
	return append(command, pkg)
}
