package track

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"masktrack/cmd/masktrack/internal/footage"
)

// A store is the output folder. In its hidden folder are the outputs still being written, and a record for each name.
type store struct {
	folder, hidden, work string
	lock                 *flock.Flock
	records              map[string]record // by name, as they were when the run began
}

// A record says whose a name is, and what has been written under it.
type record struct {
	Input string            `json:"input"`
	Files map[string]string `json:"files"` // the fingerprint of each; empty if it has to be made again
}

func openStore(folder string) (*store, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	hidden := filepath.Join(folder, ".masktrack")
	s := &store{folder, hidden, filepath.Join(hidden, "work"), flock.New(filepath.Join(hidden, "lock")), map[string]record{}}
	if err := os.MkdirAll(hidden, 0o777); err != nil {
		return nil, err
	}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another run is writing to %s: wait for it, or choose another --output", folder))
	}
	if err := cmp.Or(os.RemoveAll(s.work), os.Mkdir(s.work, 0o777)); err != nil {
		s.close()
		return nil, err
	}
	entries, _ := os.ReadDir(hidden) // without its record, an input is only tracked again
	for _, entry := range entries {
		var r record
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if data, err := os.ReadFile(filepath.Join(hidden, entry.Name())); ok && err == nil && json.Unmarshal(data, &r) == nil {
			s.records[name] = r
		}
	}
	return s, nil
}

func (s *store) close() {
	_ = os.RemoveAll(s.work)
	_ = s.lock.Unlock()
}

// identity is an input's path from the output folder, so that the two can be moved together.
func (s *store) identity(in footage.Input) string {
	if in.Kind == footage.Live {
		return ""
	}
	path, _ := filepath.Rel(s.folder, in.Path) // both are absolute
	return fmt.Sprintf("%q", path)             // JSON would spoil a name that is not UTF-8
}

// finished reports whether all of a job's outputs are there, and were made from the same input and settings.
func (s *store) finished(j *job) bool {
	for _, format := range j.formats {
		if !s.has(j, j.file(format)) {
			return false
		}
	}
	return true
}

func (s *store) has(j *job, file string) bool {
	sum := s.records[j.name].Files[file]
	return (sum == j.fingerprint || sum == j.formerly) && exists(filepath.Join(s.folder, file))
}

// claim records that a job's outputs are about to be written, and vouches for none of them.
func (s *store) claim(j *job) (record, error) {
	r := record{s.identity(j.Input), map[string]string{}}
	maps.Copy(r.Files, s.records[j.name].Files)
	for _, format := range j.formats {
		file := j.file(format)
		if _, ours := r.Files[file]; !ours && exists(filepath.Join(s.folder, file)) {
			return r, fmt.Errorf("%s is in the way: move it, or choose another --output", filepath.Join(s.folder, file))
		}
		r.Files[file] = ""
	}
	return r, s.write(j, r)
}

// flushInPlace is publish for a live job, whose outputs have their final names already.
func (s *store) flushInPlace(j *job) (err error) {
	for _, format := range j.formats {
		j.files, err = append(j.files, j.file(format)), cmp.Or(err, flush(filepath.Join(s.folder, j.file(format))))
	}
	return err
}

// publish moves a job's outputs from its scratch folder to their final names. Wherever it is cut off, each file is
// whole, and no record vouches for one that was made otherwise.
func (s *store) publish(j *job) error {
	if err := flush(j.scratch); err != nil {
		return err
	}
	r, err := s.claim(j)
	if err != nil {
		return err
	}
	for _, format := range j.formats {
		file := j.file(format)
		final := filepath.Join(s.folder, file)
		if info, err := os.Lstat(final); err == nil && info.IsDir() { // a rename cannot replace a folder
			if err := os.Rename(final, filepath.Join(j.scratch, ".old")); err != nil {
				return err
			}
		}
		if err := os.Rename(filepath.Join(j.scratch, file), final); err != nil {
			return err
		}
		j.files = append(j.files, file)
		if !j.refused && !j.damaged {
			r.Files[file] = j.fingerprint
		}
	}
	return s.write(j, r)
}

func (s *store) write(j *job, r record) error {
	data, _ := json.Marshal(r) // it has only text
	return replace(filepath.Join(s.hidden, j.name+".json"), filepath.Join(j.scratch, ".record"), append(data, '\n'))
}

// replace writes a file in one step, by way of a draft on the same disk.
func replace(path, draft string, data []byte) error {
	if err := cmp.Or(os.WriteFile(draft, data, 0o666), flush(draft)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// flush puts a file, or all those in a folder, on the disk, so that a power cut cannot leave them half written either.
func flush(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return cmp.Or(file.Sync(), file.Close())
	})
}
