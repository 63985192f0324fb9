package command_test

import (
	"encoding/json"
	"fmt"
	"log"

	"masktrack/engine/command"
)

// A command's JSON is the line that the element's control pad and command signal take.
func ExampleCommand() {
	line, err := json.Marshal(command.Command{
		Op: command.Seed, Camera: "door", Name: "dog",
		Points: []command.Point{{X: 310, Y: 400}, {X: 350, Y: 300, Off: true}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(line))
	// Output: {"op":"seed","camera":"door","name":"dog","points":[[310,400],[350,300]],"labels":[1,0]}
}

func ExampleParse() {
	c, err := command.Parse([]byte(`{"op":"seed","name":"courier","box":[410,120,560,480],"frame":50}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Op, c.Name, *c.Box, *c.Frame)
	// Output: seed courier [410 120 560 480] 50
}
