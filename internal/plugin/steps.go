package plugin

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pkg/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"risso.dev/mysql-operator/api/v1alpha1"
	"risso.dev/mysql-operator/internal/plugin/diagnosis"
)

// stalledTimeout is how long a cluster may be Stalled before a verb gives up. A verb does not give up at once, because its
// own change may be what repairs the cluster.
const stalledTimeout = 30 * time.Second

// step is something that an operation waits for. It is called at each poll with the cluster as it was just read.
// Its message is the progress so far, or the result once it is done.
type step func(context.Context, *v1alpha1.MysqlCluster) (message string, done bool, err error)

// permanentError means that the operation has failed for good. After any other error, the operation may still succeed.
type permanentError struct{ error }

// specObserved is done, with this message, once the operator has seen the newest spec.
func specObserved(message string) step {
	return func(_ context.Context, cluster *v1alpha1.MysqlCluster) (string, bool, error) {
		if !diagnosis.SpecObserved(cluster) {
			return diagnosis.WaitingForOperator, false, nil
		}
		return message, true, nil
	}
}

// requestFinished is done once the status says that the request with this type and value has succeeded.
func requestFinished(requestType, value string) step {
	return func(_ context.Context, cluster *v1alpha1.MysqlCluster) (string, bool, error) {
		for _, request := range cluster.Status.Requests {
			if request.Type != requestType || request.Value != value {
				continue
			}
			switch request.State {
			case v1alpha1.RequestSucceeded:
				return request.Message, true, nil
			case v1alpha1.RequestPending, v1alpha1.RequestRunning:
				return cmp.Or(requestProgress(cluster.Status, request.Message), "it is under way"), false, nil
			default:
				return "", false, permanentError{errors.New(request.Message)}
			}
		}
		if cluster.Annotations[requestAnnotation(requestType)] != value {
			return "", false, permanentError{errors.New("its annotation was replaced or removed before the operator saw it")}
		}
		return diagnosis.WaitingForOperator, false, nil
	}
}

// requestProgress extends a request's message with what the cluster and its leader are waiting for.
func requestProgress(status v1alpha1.MysqlClusterStatus, message string) string {
	if status.LastOperation.State != v1alpha1.OperationSucceeded {
		message += "; " + status.LastOperation.Message
	}
	for _, member := range status.Members {
		if member.Name == status.Leader && !strings.Contains(message, member.Message) {
			message += "; " + member.Name + ": " + member.Message
		}
	}
	return strings.TrimPrefix(message, "; ")
}

// upgradeFinished is done once the cluster runs this image. An empty image stands for everything that the version check chose.
//
// Ready alone does not mean success, because a cluster is also Ready after an image was held back or rolled back.
func upgradeFinished(image string) step {
	return func(_ context.Context, cluster *v1alpha1.MysqlCluster) (string, bool, error) {
		if !diagnosis.SpecObserved(cluster) {
			return diagnosis.WaitingForOperator, false, nil
		}
		status := cluster.Status
		for _, rejected := range status.Upgrade.Rejected {
			if image == "" || image == rejected.Image {
				return "", false, permanentError{errors.Errorf("%s was rejected: %s", rejected.Image, rejected.Reason)}
			}
		}
		upgrading := slices.ContainsFunc(status.Upgrade.Targets, func(target v1alpha1.UpgradeTarget) bool { return target.Active })
		if upgrading || !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) {
			return status.LastOperation.Message, false, nil
		}
		if image != "" && cluster.Spec.MysqlOpts.Image != image {
			return "", false, permanentError{errors.New("something else has changed spec.mysqlOpts.image since, such as a tool that applies it from Git")}
		}
		for _, component := range status.Components {
			if image != "" && component.Name == "mysql" && component.Message != "" {
				return "", false, permanentError{errors.New(component.Message)}
			}
		}
		return cluster.Name + " runs MySQL " + status.Version, true, nil
	}
}

// unlessStalled makes a step fail once the cluster has been Stalled for longer than stalledTimeout.
func unlessStalled(inner step) step {
	var stalledSince time.Time
	return func(ctx context.Context, cluster *v1alpha1.MysqlCluster) (string, bool, error) {
		message, done, err := inner(ctx, cluster)
		conditions := cluster.Status.Conditions
		stalled := diagnosis.SpecObserved(cluster) && meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled)
		switch {
		case done || err != nil || !stalled:
			stalledSince = time.Time{}
		case stalledSince.IsZero():
			stalledSince = time.Now()
		case time.Since(stalledSince) > stalledTimeout:
			err = permanentError{errors.Errorf("the cluster is stalled: %s", meta.FindStatusCondition(conditions, v1alpha1.ConditionStalled).Message)}
		}
		return message, done, err
	}
}
