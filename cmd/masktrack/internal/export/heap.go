package export

import (
	"io"
	"os"
)

// A heap keeps on disk the text that a format wants in another order than it comes in.
type heap struct {
	file *os.File
	size int64
}

// A span is a part of a heap.
type span struct{ start, length int64 }

func newHeap(clip *Clip) (*heap, error) {
	file, err := os.CreateTemp(clip.Scratch, ".heap")
	if err != nil {
		return nil, err
	}
	return &heap{file: file}, os.Remove(file.Name())
}

// Write implements io.Writer.
func (h *heap) Write(text []byte) (int, error) {
	n, err := h.file.Write(text)
	h.size += int64(n)
	return n, err
}

func (h *heap) copyTo(out io.Writer, s span) error {
	_, err := io.Copy(out, io.NewSectionReader(h.file, s.start, s.length))
	return err
}

func (h *heap) close() { _ = h.file.Close() } // it has no name
