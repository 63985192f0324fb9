// Package mqtttest gives tests a Mosquitto, in a process of its own on the loopback address, and a client of it.
package mqtttest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"masktrack/internal/proctest"
)

// The login that a Broker demands.
const (
	User     = "site"
	Password = "s3cr@t/%40,#"
)

// A Message is one that a client has had.
type Message struct{ Topic, Payload string }

// A Broker is one that a test can stop and bring back. It has a client that misses nothing, also over a stop.
type Broker struct {
	*proctest.Process
	Host string // with its port

	tb     testing.TB
	config string

	mu    sync.Mutex
	heard []Message
}

// Start starts one on a free port, with further lines for its config file. It ends with the test.
func Start(tb testing.TB, lines ...string) *Broker {
	tb.Helper()
	dir := tb.TempDir()
	b := &Broker{tb: tb, config: filepath.Join(dir, "mosquitto.conf")}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	b.Host = free.Addr().String()
	b.check(free.Close())
	me, err := user.Current()
	b.check(err)
	passwords := filepath.Join(dir, "passwords")
	b.check(proctest.Start(tb, exec.Command("mosquitto_passwd", "-c", "-b", passwords, User, Password)).Wait())
	b.check(os.WriteFile(b.config, fmt.Appendf(nil, "user %s\npassword_file %s\npersistence true\npersistence_location %s/\nlistener %d 127.0.0.1\n%s\n",
		me.Username, passwords, dir, free.Addr().(*net.TCPAddr).Port, strings.Join(lines, "\n")), 0o600))
	b.Restart()
	client := b.connect(b.options().SetClientID("witness").SetCleanSession(false).SetMaxReconnectInterval(50 * time.Millisecond))
	tb.Cleanup(func() { client.Disconnect(0) })
	b.await(client.Subscribe("#", 1, func(_ mqtt.Client, m mqtt.Message) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if heard := (Message{m.Topic(), string(m.Payload())}); !m.Duplicate() || !slices.Contains(b.heard, heard) {
			b.heard = append(b.heard, heard)
		}
	}))
	return b
}

func (b *Broker) check(err error) {
	b.tb.Helper()
	if err != nil {
		b.tb.Fatal(err)
	}
}

func (b *Broker) await(token mqtt.Token) {
	b.tb.Helper()
	if !token.WaitTimeout(time.Minute) {
		b.tb.Fatal("Mosquitto does not answer")
	}
	b.check(token.Error())
}

func (b *Broker) options() *mqtt.ClientOptions {
	return mqtt.NewClientOptions().AddBroker("tcp://" + b.Host).SetUsername(User).SetPassword(Password)
}

func (b *Broker) connect(o *mqtt.ClientOptions) mqtt.Client {
	b.tb.Helper()
	client := mqtt.NewClient(o)
	b.await(client.Connect())
	return client
}

// URL has the password as a user would type it.
func (b *Broker) URL() string { return "mqtt://" + User + ":" + Password + "@" + b.Host }

// Stop ends it, once it has saved what it retains.
func (b *Broker) Stop() {
	b.tb.Helper()
	b.Signal(syscall.SIGTERM)
	b.check(b.Wait())
}

// Restart brings a stopped one back.
func (b *Broker) Restart() {
	b.tb.Helper()
	program, err := exec.LookPath("mosquitto")
	if err != nil {
		program = "/usr/sbin/mosquitto" // which Debian has only on root's path
	}
	b.Process = proctest.Start(b.tb, exec.Command(program, "-c", b.config))
	b.Await("Mosquitto to listen", func() bool { return strings.Contains(b.Output(), " running") })
}

// Heard returns the payloads that have been published on a topic, in order.
func (b *Broker) Heard(topic string) (payloads []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range b.heard {
		if m.Topic == topic {
			payloads = append(payloads, m.Payload)
		}
	}
	return payloads
}

// Retained returns what a new client is given, by topic.
func (b *Broker) Retained() map[string]string {
	b.tb.Helper()
	client := b.connect(b.options())
	defer client.Disconnect(0)
	const mark = "mqtttest/mark" // which comes after all that is retained
	retained, marked := map[string]string{}, make(chan struct{})
	b.await(client.Subscribe("#", 0, func(_ mqtt.Client, m mqtt.Message) {
		if m.Retained() {
			retained[m.Topic()] = string(m.Payload())
		} else if m.Topic() == mark {
			close(marked)
		}
	}))
	b.await(client.Publish(mark, 0, false, ""))
	<-marked
	return retained
}
