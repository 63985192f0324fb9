package driver

import (
	"context"
	"time"

	"masktrack/engine"
	"masktrack/engine/command"
	"masktrack/engine/mask"
)

// What the loop is told. In a message that is a pointer, the fields after the blank line are its answer.

// From the Camera's callers.
type (
	frameCame struct {
		ticket   *Ticket
		settings Settings
	}
	commandsCame struct { // follows each frameCame
		ticket   *Ticket
		commands []command.Command

		refusals []command.Event
	}
	recall struct {
		command command.Command

		err error
	}
	collect  struct{ ticket *Ticket }
	cancel   struct{ ticket *Ticket }
	lookLast struct{ ticket *Ticket }
	flushed  struct{}
	rest     struct {
		why error

		refusals []command.Event
		running  *step
		ends     []chan struct{} // of that step, and of the open looks
	}
	status struct { // is all answer
		counts  Counts
		objects []mask.Object
	}
	shown struct {
		now time.Duration

		result mask.Frame
		ok     bool
	}
)

// From the goroutine that runs the model.
type (
	modelIdle struct{}
	nextStep  struct{ step *step } // is all answer; nil if there is nothing to do after all
	holdBack  struct{ step *step } // is answered in the step
	stepEnded struct {
		step *step

		more bool
	}
	stop struct {
		why error

		refusals []command.Event
	}
)

// From whoever waits for the finder.
type (
	lookDue struct {
		ctx     context.Context
		subject subject

		look *openLook // nil if there is nothing new to look at
	}
	lookTurn struct {
		look *openLook

		query engine.Query
	}
	lookFailed struct {
		err   error
		first bool // the answer
	}
	lookEnded struct {
		look   *openLook
		answer engine.Look
		err    error

		refusal error
	}
)
