package ort

/*
#include <signal.h>

typedef struct {
	stack_t stack;
	sigset_t blocked;
} signal_state;

// Faults stay unblocked, or Go could not turn them into panics.
static void hold_signals(signal_state *saved) {
	sigset_t held;
	sigfillset(&held);
	sigdelset(&held, SIGSEGV);
	sigdelset(&held, SIGBUS);
	sigdelset(&held, SIGFPE);
	sigdelset(&held, SIGILL);
	pthread_sigmask(SIG_BLOCK, &held, &saved->blocked);
	sigaltstack(NULL, &saved->stack);
}

static void restore_signals(const signal_state *saved) {
	sigaltstack(&saved->stack, NULL);
	pthread_sigmask(SIG_SETMASK, &saved->blocked, NULL);
}
*/
import "C"

import "runtime"

// guardSignalStack surrounds a call that may start OpenVINO, until restore is called.
//
// OpenVINO's CPU plugin replaces the signal stack of the thread that starts it, and unmaps the new one on whichever
// thread closes the last session. Go preempts by signal, so the kernel would soon kill the process for having nowhere
// to deliver one. The thread therefore gets its own stack back, and signals wait until it has.
func guardSignalStack() (restore func()) {
	runtime.LockOSThread()
	var saved C.signal_state
	C.hold_signals(&saved)
	return func() {
		C.restore_signals(&saved)
		runtime.UnlockOSThread()
	}
}
