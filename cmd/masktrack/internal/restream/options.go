package restream

import (
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"
)

// UsualAddress is a good one for viewers on the same machine.
const UsualAddress = "127.0.0.1:8554"

// Options say where a Server listens, and whom it lets in.
type Options struct {
	Address           string // HOST:PORT; any but a loopback address needs a Token
	Token             string // a viewer's password
	CertFile, KeyFile string // both for TLS, or neither
	Log               *slog.Logger

	maxIdle time.Duration // in place of the usual, in tests
}

// Check says what is wrong with the Address. It looks no name up.
func (o Options) Check() error {
	host, port, err := net.SplitHostPort(o.Address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("it should be like %s, with a port up to 65535", UsualAddress)
	}
	if ip := net.ParseIP(host); host == "" || ip != nil {
		return o.mayListenOn(ip)
	}
	return nil
}

func (o Options) mayListenOn(ip net.IP) error {
	if o.Token == "" && !ip.IsLoopback() {
		return fmt.Errorf("%s is not a loopback address, so it needs a token", o.Address)
	}
	return nil
}
