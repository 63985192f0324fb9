package track

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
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

// openSpool is for reading a file that has a line for each frame. It shows each line to a function.
func openSpool(path string, see func(line []byte)) (*spool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &spool{file, []int64{0}}
	for reader := bufio.NewReader(file); ; {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return s, nil
		} else if err != nil {
			return nil, cmp.Or(err, file.Close())
		}
		see(line)
		s.ends = append(s.ends, s.ends[s.len()]+int64(len(line)))
	}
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
