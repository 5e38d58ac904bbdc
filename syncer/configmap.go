package syncer

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"risso.dev/mysql-operator/internal/pipeline/settings"
	"risso.dev/mysql-operator/internal/protocol"
)

// configMap holds the agents' settings and my.cnf. Agents read it through the API, so a change restarts no pod.
func (p *pass) configMap() *object {
	configMap := &corev1.ConfigMap{}
	return &object{name: p.names.Base(), subject: configMap, mutate: func(context.Context) error {
		text, err := settings.Encode(p.plan)
		if err != nil {
			return err
		}
		if configMap.Data == nil {
			configMap.Data = map[string]string{}
		}
		configMap.Data[protocol.SettingsKey] = text
		if p.cluster.Spec.Paused {
			return nil
		}
		if err := p.recreation.keepCopy(configMap.Data); err != nil {
			return err
		}

		p.setPoolConfigs(configMap.Data)
		spec := p.plan.Spec
		// The last my.cnf stays for as long as the last pod template does. If it is lost, an unchecked one does no harm: each
		// agent tries it before it uses it.
		held := !p.plan.Upgrade.Gate.Open() || p.plan.Templates.Withheld
		if !spec.Valid() || held && configMap.Data[protocol.MyCnfKey] != "" {
			return spec.Err()
		}
		configMap.Data[protocol.MyCnfKey] = spec.Config.MyCnf
		configMap.Data[protocol.InitCnfKey] = spec.Config.InitCnf
		return nil
	}}
}
