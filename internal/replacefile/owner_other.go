//go:build !unix

package replacefile

import "os"

func copyOwner(*os.File, os.FileInfo) {}
