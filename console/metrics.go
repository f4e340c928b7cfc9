package console

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"minds/minds"
)

// metrics reads everything when it is asked, so a host that nobody scrapes keeps and counts nothing.
func (s *Server) metrics(w http.ResponseWriter, r *http.Request) {
	var all samples
	all.gauge("build_info", "The version, as a label.", 1, prometheus.Labels{"version": s.Version})
	all.gauge("ready", "Whether /readyz passes.", oneIf(len(s.failing()) == 0), nil)
	all.gauge("desk_up", "Whether the desk could be read.", oneIf(s.measure(r.Context(), &all) == nil), nil)
	registry := prometheus.NewRegistry()
	registry.MustRegister(all, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (s *Server) measure(ctx context.Context, all *samples) error {
	status, err := s.Host.Status(ctx)
	if err != nil {
		return err
	}
	for name, health := range status.Models {
		all.gauge("model_up", "Whether a model's last calls worked.", oneIf(!health.Down), prometheus.Labels{"model": name})
	}
	for _, c := range status.Connections {
		all.gauge("connection_up", "Whether a connection is in sync.", oneIf(c.Problem == ""), prometheus.Labels{"connection": c.Name})
	}
	for _, m := range status.Minds {
		all.addMind(m)
	}
	return nil
}

func (all *samples) addMind(m minds.MindStatus) {
	mind := prometheus.Labels{"mind": m.ID}
	for queue, length := range map[string]int{"waiting": m.Waiting, "unsent": m.Unsent, "unindexed": m.Unindexed, "aside": len(m.Aside)} {
		all.gauge("queue_length", "Work on a Mind's desk.", float64(length), prometheus.Labels{"mind": m.ID, "queue": queue})
	}
	all.gauge("problems", "Faults that the status lists for a Mind.", float64(len(m.Problems)), mind)
	// Each day starts from zero, which Prometheus reads as a counter's reset.
	for kind, count := range map[string]int{"input": m.Today.Input, "cached": m.Today.Cached, "output": m.Today.Output} {
		all.add(prometheus.CounterValue, "tokens_total", "Tokens today. Input includes cached.", float64(count), prometheus.Labels{"mind": m.ID, "kind": kind})
	}
	all.add(prometheus.CounterValue, "model_calls_total", "Model calls today.", float64(m.Today.Calls), mind)
	all.add(prometheus.CounterValue, "cost_total", "Cost today, at the configured prices.", m.Today.Cost, mind)
}

// samples is a prometheus.Collector of values that have already been read.
type samples []prometheus.Metric

func (all *samples) gauge(name, help string, value float64, labels prometheus.Labels) {
	all.add(prometheus.GaugeValue, name, help, value, labels)
}

// add leaves out a sample whose label is not UTF-8, as a folder's name may not be.
func (all *samples) add(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	if sample, err := prometheus.NewConstMetric(prometheus.NewDesc("minds_"+name, help, nil, labels), kind, value); err == nil {
		*all = append(*all, sample)
	}
}

func (samples) Describe(chan<- *prometheus.Desc) {}

func (all samples) Collect(out chan<- prometheus.Metric) {
	for _, sample := range all {
		out <- sample
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
