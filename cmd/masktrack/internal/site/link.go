package site

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	retryWait         = 250 * time.Millisecond
	privateMaxPayload = 8 << 20 // room for the longest command
)

// A link is a process's connections. There are two, so that a flood of results never delays a lease.
type link struct {
	control, data *nats.Conn
	server        *server.Server // of a private site
	lock          *flock.Flock
}

func connect(ctx context.Context, o Options, log *slog.Logger) (_ *link, err error) {
	if _, err := o.Check(); err != nil {
		return nil, err
	}
	l := new(link)
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	options := []nats.Option{
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(retryWait), nats.ReconnectJitter(retryWait, retryWait),
		nats.ReconnectBufSize(-1), // what was written under a lease must not be sent after it
		nats.PingInterval(500 * time.Millisecond), nats.MaxPingsOutstanding(4), nats.FlusherTimeout(2 * time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) }),
	}
	if o.NATS == "" {
		if err := l.embed(o.Data, log); err != nil {
			return nil, err
		}
		options = append(options, nats.InProcessServer(l.server))
	}
	if o.Credentials != "" {
		options = append(options, nats.UserCredentials(o.Credentials))
	}
	if o.CA != "" {
		options = append(options, nats.RootCAs(o.CA))
	}
	if o.Cert != "" {
		options = append(options, nats.ClientCert(o.Cert, o.Key))
	}
	if l.control, err = dial(ctx, o.NATS, log, append(options, nats.Name("masktrack control"))); err != nil {
		return nil, err
	}
	if l.data, err = dial(ctx, o.NATS, log, append(options, nats.Name("masktrack data"))); err != nil {
		return nil, err
	}
	var major, minor int
	version := l.control.ConnectedServerVersion()
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major == 2 && minor < 11 {
		return nil, fmt.Errorf("nats-server is version %s, but 2.11 or later is needed", version)
	}
	return l, nil
}

// Check returns the first option that is wrong, by its name on the command line, and why. It refuses what nats.Connect
// would, which quotes the password in its error.
func (o Options) Check() (option string, err error) {
	switch {
	case o.Cert != "" && o.Key == "":
		return "nats-cert", errors.New("a client certificate needs its key")
	case o.Cert == "" && o.Key != "":
		return "nats-key", errors.New("a key needs its client certificate")
	case o.NATS == "":
		return "", nil
	}
	for server := range strings.SplitSeq(o.NATS, ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		if u, err := url.Parse(server); err != nil || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return "nats", errors.New("a NATS server's address is not a URL with a host; in a password, write % / ? # , as %25 %2F %3F %23 %2C")
		}
	}
	return "", nil
}

// dial waits for a server that cannot be reached, but not for one that refuses us.
func dial(ctx context.Context, servers string, log *slog.Logger, options []nats.Option) (*nats.Conn, error) {
	for first := true; ; first = false {
		conn, err := nats.Connect(servers, options...)
		if err == nil {
			return conn, nil
		}
		op, _ := errors.AsType[*net.OpError](err)
		if !errors.Is(err, nats.ErrNoServers) && (op == nil || op.Op != "dial") {
			return nil, fmt.Errorf("connecting to NATS: %w", err)
		}
		if first {
			log.Warn("waiting for NATS", "error", err)
		}
		if !sleep(ctx, retryWait) {
			return nil, unavailable(err)
		}
	}
}

// embed starts a server that has no port, in a folder that only its owner can enter.
func (l *link) embed(data string, log *slog.Logger) (err error) {
	if data == "" {
		return errors.New("a site needs a data folder or a NATS server")
	}
	dir := filepath.Join(data, "site")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("making the data folder: %w", err)
	}
	if err := os.Chmod(dir, 0o700); err != nil { // a restored backup may have lost it
		return err
	}
	l.lock = flock.New(filepath.Join(dir, "lock"))
	if locked, err := l.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another masktrack serve is using the data folder %s", data)
	}
	l.server, err = server.NewServer(&server.Options{
		ServerName: "masktrack", DontListen: true, NoSigs: true, MaxPayload: privateMaxPayload, NoFastProducerStall: true,
		JetStream: true, StoreDir: dir, SyncAlways: true, DisableJetStreamBanner: true,
	})
	if err != nil {
		return err
	}
	logger := &serverLog{log: log, fatal: make(chan error, 1)}
	l.server.SetLogger(logger, false, false)
	l.server.Start()
	select {
	case err := <-logger.fatal:
		return fmt.Errorf("opening %s: %w", dir, err)
	default:
	}
	if !l.server.ReadyForConnections(time.Minute) {
		return fmt.Errorf("opening %s: NATS did not start", dir)
	}
	return nil
}

// broken returns why the private server has stopped storing, which after one failed write it does until it is reopened.
func (l *link) broken() error {
	if l.server == nil {
		return nil
	}
	// Unnamed, any stray file would count as a fault.
	for _, stream := range []string{"KV_" + siteBucket, "KV_" + objectsBucket, "KV_" + leasesBucket, eventsStream, snapshotsStream} {
		health := l.server.Healthz(&server.HealthzOptions{Account: server.DEFAULT_GLOBAL_ACCOUNT, Stream: stream, Details: true})
		for _, e := range health.Errors {
			unborn := !strings.HasPrefix(stream, "KV_") && !strings.Contains(e.Error, "write error") // the archive comes with the first zone
			if e.Type != server.HealthzErrorConn && !unborn {                                        // which it reports also if it was merely slow
				return fmt.Errorf("%w: the data folder can no longer be written: %s", ErrFull, e.Error)
			}
		}
	}
	return nil
}

func (l *link) close() {
	l.data.Close()
	l.control.Close()
	if l.server != nil {
		l.server.Shutdown()
		l.server.WaitForShutdown()
	}
	if l.lock != nil {
		_ = l.lock.Close()
	}
}

// room is how many bytes a message may hold beside its headers.
func (l *link) room() int { return int(l.data.MaxPayload()) - 512 }

// serverLog passes on the private server's complaints.
type serverLog struct {
	log   *slog.Logger
	fatal chan error
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, v ...any) {
	l.log.Warn("store", "error", fmt.Sprintf(format, v...))
}

func (l *serverLog) Errorf(format string, v ...any) {
	l.log.Error("store", "error", fmt.Sprintf(format, v...))
}

func (l *serverLog) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	select {
	case l.fatal <- fmt.Errorf(format, v...):
	default:
	}
}
