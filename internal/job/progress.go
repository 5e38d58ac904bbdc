package job

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"risso.dev/mysql-operator/internal/protocol"
)

const (
	progressInterval = 2 * time.Second
	publishTimeout   = 3 * time.Second
)

// publisher shows a sentence somewhere, or removes it if it is empty.
type publisher func(ctx context.Context, sentence string) error

// progress publishes the newest sentence in the background. No task waits for it, or fails because of it.
type progress struct {
	newest atomic.Value
	// end returns once the sentence has been removed.
	end func()
}

func (p *progress) set(sentence string) { p.newest.Store(sentence) }

func publishProgress(ctx context.Context, publish publisher, interval time.Duration) *progress {
	// A call is never cancelled, or it might land after the removal.
	show := func(sentence string) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishTimeout)
		defer cancel()
		return publish(ctx, sentence)
	}
	running, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	p := &progress{end: func() {
		stop()
		background.Wait()
	}}
	background.Go(func() {
		var logged, shown string
		var warn sync.Once
		for sleep(running, interval) == nil {
			sentence, _ := p.newest.Load().(string)
			if sentence != logged {
				logged = sentence
				slog.Info("progress", "now", sentence)
			}
			if sentence == shown {
				continue
			}
			if err := show(sentence); err != nil {
				warn.Do(func() { slog.Warn("the progress cannot be shown in status", "error", err.Error()) })
				continue
			}
			shown = sentence
		}
		if err := show(""); err != nil {
			slog.Warn("the progress cannot be removed from the Lease", "error", err.Error())
		}
	})
	return p
}

func annotateInCluster(namespace string, cluster protocol.Names) publisher {
	var client *coordinationclient.CoordinationV1Client
	config, err := rest.InClusterConfig()
	if err == nil {
		client, err = coordinationclient.NewForConfig(config)
	}
	if err != nil {
		return func(context.Context, string) error { return errors.Wrap(err, "finding the API server") }
	}
	return annotate(client.Leases(namespace), cluster.Base())
}

// annotate publishes on a Lease. The members' Role allows no patch.
func annotate(leases coordinationclient.LeaseInterface, name string) publisher {
	return func(ctx context.Context, sentence string) error {
		return errors.WithStack(retry.RetryOnConflict(retry.DefaultRetry, func() error {
			lease, err := leases.Get(ctx, name, metav1.GetOptions{})
			if err != nil || lease.Annotations[protocol.ProgressAnnotation] == sentence {
				return err
			}
			if metav1.SetMetaDataAnnotation(&lease.ObjectMeta, protocol.ProgressAnnotation, sentence); sentence == "" {
				delete(lease.Annotations, protocol.ProgressAnnotation)
			}
			_, err = leases.Update(ctx, lease, metav1.UpdateOptions{})
			return err
		}))
	}
}
