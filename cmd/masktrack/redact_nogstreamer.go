//go:build nogstreamer

package main

import "context"

func redactInputs(ctx context.Context, args []string, c console) error {
	return trackInputs(ctx, args, c) // which says what is missing
}
