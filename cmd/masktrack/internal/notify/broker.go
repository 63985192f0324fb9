package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"masktrack/cmd/masktrack/internal/site"
	"masktrack/internal/address"
)

const (
	atLeastOnce = 1 // MQTT's quality of service
	keepAlive   = 15 * time.Second
)

// ParseBroker reads the address of one. Its errors never quote the text.
func ParseBroker(text string) (address.Address, error) {
	a, err := address.ParseService(text, "mqtt", "mqtts")
	if err == nil && strings.Count(strings.TrimSuffix(a.Location(), "/"), "/") > 2 || strings.ContainsAny(a.Location(), "?#") {
		return address.Address{}, errors.New("nothing comes after a broker's host and port; mqtt-topic sets the topic")
	}
	return a, err
}

func secure(a address.Address) bool { return strings.HasPrefix(a.Location(), "mqtts:") }

func loadTLS(authorities string) (*tls.Config, error) {
	if authorities == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(authorities)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err == nil && !roots.AppendCertsFromPEM(pem) {
		err = fmt.Errorf("%s holds no certificate in PEM", authorities)
	}
	return &tls.Config{RootCAs: roots}, err
}

// A broker is an MQTT server, and what is remembered of it from one connection to the next.
type broker struct {
	topics
	site    *site.Site
	address address.Address
	tls     *tls.Config
	log     *slog.Logger

	// A broker cuts off a client whose message is too long for it. Such a snapshot must not hold up all events.
	shooting uint64 // the event whose snapshot was last sent
	shots    int    // how often
	tooLong  int    // the length from which it seems to take none
	refused  time.Time
}

func newBroker(s *site.Site, o Options, log *slog.Logger) (*broker, error) {
	config, err := loadTLS(o.CA)
	return &broker{topics: topics{o.Topic, o.Discovery}, site: s, address: o.Broker, tls: config, log: log.With("mqtt", o.Broker.Location())}, err
}

// send lasts as long as one connection. Paho could reconnect by itself, but would then send again what another worker
// may have sent meanwhile.
func (b *broker) send(ctx context.Context, r site.Receiver, works func()) error {
	c, err := b.connect(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	return (&session{broker: b, connection: c, retained: map[string]string{}, views: map[string]view{}}).run(ctx, r, works)
}

// A connection is one to a broker.
type connection struct {
	client mqtt.Client
	status string          // the topic of its will
	alive  context.Context // ends with the cause when it is lost
}

func (b *broker) connect(ctx context.Context) (c connection, err error) {
	for _, login := range b.address.Logins() {
		alive, lose := context.WithCancelCause(context.Background())
		// Each worker has the same id, so the broker ends the connection of one that is frozen before the next begins.
		options := mqtt.NewClientOptions().AddBroker(b.address.Location()).SetClientID(b.node()).SetTLSConfig(b.tls).
			SetUsername(login.User).SetPassword(login.Password).SetProtocolVersion(4).
			SetWill(b.status(), offline, atLeastOnce, true).SetKeepAlive(keepAlive).
			SetAutoReconnect(false).SetConnectTimeout(answerTimeout).SetWriteTimeout(answerTimeout).
			SetConnectionLostHandler(func(_ mqtt.Client, err error) { lose(fmt.Errorf("the connection was lost: %w", err)) })
		c = connection{mqtt.NewClient(options), b.status(), alive}
		if err = c.await(ctx, c.client.Connect()); err == nil {
			break
		}
		c.client.Disconnect(0)
		if !errors.Is(err, packets.ErrorRefusedNotAuthorised) && !errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword) {
			break
		}
	}
	return c, err
}

func (c connection) await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-time.After(answerTimeout):
		return fmt.Errorf("the broker has not answered for %v", answerTimeout)
	case <-c.alive.Done():
	case <-ctx.Done():
	}
	return cmp.Or(context.Cause(c.alive), ctx.Err())
}

// publish returns once the broker has the message.
func (c connection) publish(ctx context.Context, topic string, retain bool, payload []byte) error {
	return c.await(ctx, c.client.Publish(topic, atLeastOnce, retain, payload))
}

// close says what the will would have said.
func (c connection) close() {
	const patience = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = c.publish(ctx, c.status, true, []byte(offline))
	c.client.Disconnect(uint(patience.Milliseconds()))
}
