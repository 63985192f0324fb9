package track

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// retire makes room for a folder's successor. People correct labels in a data set, add pictures to it and train in it,
// so one that is not as it was written is kept under another name. Release 0.1 recorded no sum.
func (j *job) retire(folder, written string) error {
	if written == "" || written == folderSum(folder) {
		return os.Rename(folder, filepath.Join(j.scratch, "."+filepath.Base(folder)+".old"))
	}
	aside := folder + ".old"
	for n := 2; exists(aside); n++ {
		aside = fmt.Sprintf("%s.old%d", folder, n)
	}
	if err := os.Rename(folder, aside); err != nil {
		return err
	}
	j.notes = append(j.notes, fmt.Sprintf("%s had been changed, so what it held is kept as %s", filepath.Base(folder), filepath.Base(aside)))
	return nil
}

// folderSum changes when any file in a folder is added, edited or removed.
func folderSum(folder string) string {
	var files []string
	walkErr := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	described, err := describeFiles(files)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(described, walkErr, err))) // what cannot be read is a change too
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
