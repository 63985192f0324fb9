package site

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// serve starts a NATS server on the loopback address. To start it again, pass the same options.
func serve(t *testing.T, o *server.Options) *server.Server {
	t.Helper()
	if o.StoreDir == "" {
		o.Host, o.Port, o.NoSigs, o.JetStream, o.StoreDir = "127.0.0.1", server.RANDOM_PORT, true, true, t.TempDir()
	}
	s := must(server.NewServer(o.Clone()))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	o.Port = s.Addr().(*net.TCPAddr).Port
	return s
}

// A cable leads to a server. While it is pulled, what is sent either way waits in it.
type cable struct {
	url    string
	pulled sync.RWMutex
}

func lay(t *testing.T, to *server.Server) *cable {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	c, address := &cable{url: "nats://" + listener.Addr().String()}, strings.TrimPrefix(to.ClientURL(), "nats://")
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", address)
			if err != nil {
				near.Close()
				continue
			}
			go c.carry(near, far)
			go c.carry(far, near)
		}
	}()
	return c
}

func (c *cable) carry(from io.Reader, to io.WriteCloser) {
	defer to.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		c.pulled.RLock()
		_, _ = to.Write(buffer[:n])
		if c.pulled.RUnlock(); err != nil {
			return
		}
	}
}

func (c *cable) pull(t *testing.T) (plug func()) {
	c.pulled.Lock()
	plug = sync.OnceFunc(c.pulled.Unlock)
	t.Cleanup(plug)
	return plug
}
