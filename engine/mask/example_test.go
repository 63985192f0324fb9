package mask_test

import (
	"encoding/json"
	"fmt"
	"image"
	"log"

	"masktrack/engine/mask"
)

// A result line is read with encoding/json.
func ExampleFrame() {
	const line = `{"type":"frame","camera":"door","frame":12,"width":4,"height":3,"state":"tracked","tracked_frame":12,
		"objects":[{"id":1,"name":"dog","visible":true,"mask":{"size":[3,4],"counts":[4,2,2,1,3]}}]}`
	var f mask.Frame
	if err := json.Unmarshal([]byte(line), &f); err != nil {
		log.Fatal(err)
	}
	dog := f.Objects[0].Mask
	fmt.Printf("%v %d %d\n", dog.Box, dog.Area, dog.Pix)
	// Output: (1,1)-(3,3) 3 [255 0 255 255]
}

// A mask of one's own becomes COCO RLE, as a seed takes it.
func ExampleMask_RLE() {
	m := mask.New(image.Rect(1, 1, 3, 3), []byte{1, 0, 1, 1})
	text, err := json.Marshal(m.RLE(4, 3))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(text))
	// Output: {"size":[3,4],"counts":"422O1"}
}
