//go:build nogstreamer

package main

import "context"

func serve(ctx context.Context, args []string, c console) error { return trackInputs(ctx, args, c) }
