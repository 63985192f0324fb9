package track

import (
	"encoding/json"
	"os"

	"masktrack/engine/mask"
)

// A spool keeps result lines on disk, to be read in any order.
type spool struct {
	file *os.File
	ends []int64 // 0, and then where each line ends
}

func newSpool(folder string) (*spool, error) {
	file, err := os.CreateTemp(folder, ".spool")
	if err != nil {
		return nil, err
	}
	return &spool{file, []int64{0}}, os.Remove(file.Name())
}

func (s *spool) len() int64 { return int64(len(s.ends) - 1) }

func (s *spool) add(f mask.Frame) error {
	n, err := s.file.Write(f.AppendJSON(nil))
	s.ends = append(s.ends, s.ends[s.len()]+int64(n))
	return err
}

func (s *spool) get(i int64) (f mask.Frame, err error) {
	line := make([]byte, s.ends[i+1]-s.ends[i])
	if _, err := s.file.ReadAt(line, s.ends[i]); err != nil {
		return f, err
	}
	err = json.Unmarshal(line, &f)
	return f, err
}
