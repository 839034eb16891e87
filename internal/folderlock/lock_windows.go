package folderlock

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lock opens a file that no one else may, and that goes with its handle.
func lock(dir string) (unlock func(), taken bool) {
	name, _ := windows.UTF16PtrFromString(filepath.Join(dir, ".lock")) // CreateFile refuses nil
	file, err := windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return func() {}, err == windows.ERROR_SHARING_VIOLATION
	}
	return func() { _ = windows.CloseHandle(file) }, false
}
