package redact

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"masktrack/cmd/masktrack/internal/footage"
)

// A shelf is where the copies go, with the review folder beside them. It replaces only what it has put there itself.
type shelf struct {
	file, folder string // one is set
	review       string
	work         string // holds drafts
	ledger       string // has the checksum of each file that was ever published
	inputs       []os.FileInfo
	lock         *flock.Flock
}

func newShelf(output string, jobs []*job) (*shelf, error) {
	s := &shelf{folder: output, review: filepath.Join(output, "review")}
	info, err := os.Stat(output)
	if extension := filepath.Ext(output); extension != "" && (err != nil || !info.IsDir()) {
		s = &shelf{file: output, review: strings.TrimSuffix(output, extension) + ".review"}
		fitting := []string{".mp4"}
		if jobs[0].Kind == footage.Still {
			fitting = []string{".jpg", ".jpeg", ".png"}
		}
		if len(jobs) > 1 {
			return nil, fmt.Errorf("--output %s is one file, and there are %d inputs: name a folder, with a / at its end", output, len(jobs))
		} else if jobs[0].unusable == nil && !slices.Contains(fitting, strings.ToLower(extension)) {
			return nil, fmt.Errorf("--output must end in %s for %s, or in / for a folder", strings.Join(fitting, " or "), jobs[0].Label)
		}
	}
	s.work, s.ledger = filepath.Join(s.review, ".drafts"), filepath.Join(s.review, ".written")
	for _, j := range jobs {
		for _, path := range append([]string{j.Path}, j.Files...) {
			if info, err := os.Stat(path); err == nil {
				s.inputs = append(s.inputs, info)
			}
		}
	}
	return s, nil
}

func (s *shelf) open() error {
	if err := os.MkdirAll(s.review, 0o777); err != nil {
		return err
	}
	s.lock = flock.New(filepath.Join(s.review, ".lock"))
	if locked, err := s.lock.TryLock(); !locked {
		return cmp.Or(err, fmt.Errorf("another run is writing to %s: wait for it, or choose another --output", s.review))
	}
	err := cmp.Or(os.RemoveAll(s.work), os.Mkdir(s.work, 0o777))
	if err != nil {
		s.close()
	}
	return err
}

func (s *shelf) close() {
	_ = os.RemoveAll(s.work)
	_ = s.lock.Unlock()
}

// copyOf is where the copy goes of an input that track has given a name.
func (s *shelf) copyOf(in footage.Input, name string) string {
	switch {
	case s.file != "":
		return s.file
	case in.Kind != footage.Still:
		name += ".mp4"
	case isJPEG(in.Path):
		name += ".jpg"
	default:
		name += ".png"
	}
	return filepath.Join(s.folder, name)
}

func isJPEG(path string) bool {
	return slices.Contains([]string{".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path)))
}

// checkFree says why a path may not be written.
func (s *shelf) checkFree(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case slices.ContainsFunc(s.inputs, func(input os.FileInfo) bool { return os.SameFile(input, info) }):
		return fmt.Errorf("%s is an input, and would be written over: choose another --output", path)
	case info.Mode().IsRegular():
		if sum, err := checksum(path); err != nil || s.knows(sum) {
			return err
		}
	}
	return fmt.Errorf("%s is in the way: move it, or choose another --output", path)
}

func (s *shelf) knows(sum string) bool {
	ledger, _ := os.ReadFile(s.ledger) // with none, nothing is ours
	return bytes.Contains(ledger, []byte(sum))
}

// remember puts an entry in the ledger.
func (s *shelf) remember(entry string) error {
	ledger, err := os.OpenFile(s.ledger, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(ledger, entry)
	return cmp.Or(err, ledger.Sync(), ledger.Close())
}

// publish moves a draft to its name, once it is on the disk.
func (s *shelf) publish(draft, path string) error {
	file, err := os.Open(draft)
	if err != nil {
		return err
	}
	if err := cmp.Or(file.Sync(), file.Close(), s.checkFree(path)); err != nil {
		return err
	}
	sum, err := checksum(draft)
	if err == nil && !s.knows(sum) {
		err = s.remember(sum)
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
