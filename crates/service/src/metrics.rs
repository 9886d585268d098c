//! What a process tells Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::Service;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    request_seconds: Histogram,
    attempts: Family<Labels<1>, Counter>,
    attempt_seconds: Histogram,
    runs: Family<Labels<1>, Gauge>,
    database_up: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut own = Self {
            registry: Registry::with_prefix("proviso"),
            requests: Family::default(),
            request_seconds: Histogram::new(exponential_buckets(0.005, 2.0, 13)),
            attempts: Family::default(),
            attempt_seconds: Histogram::new(exponential_buckets(1.0, 2.0, 13)),
            runs: Family::default(),
            database_up: Gauge::default(),
        };
        let registry = &mut own.registry;
        registry.register("http_requests", "Requests that were answered", own.requests.clone());
        registry.register("http_request_seconds", "How long they took", own.request_seconds.clone());
        registry.register("run_attempts", "Attempts that this process has ended", own.attempts.clone());
        registry.register("run_attempt_seconds", "How long they took", own.attempt_seconds.clone());
        registry.register("runs", "Runs that are queued or running, on any worker", own.runs.clone());
        registry.register("database_up", "Whether the database answers", own.database_up.clone());
        own
    }
}

impl Metrics {
    /// `route` is a pattern, so that there are few of them.
    pub fn count_request(&self, method: &str, route: &str, status: u16, took: Duration) {
        let labels = [("method", method.into()), ("route", route.into()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).inc();
        self.request_seconds.observe(took.as_secs_f64());
    }

    pub(crate) fn count_attempt(&self, outcome: &str, took: Duration) {
        self.attempts.get_or_create(&[("outcome", outcome.into())]).inc();
        self.attempt_seconds.observe(took.as_secs_f64());
    }
}

impl Service {
    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    /// In the OpenMetrics text format.
    pub async fn scrape(&self) -> String {
        let (metrics, active, mut text) = (&self.metrics, self.store.count_active_runs().await, String::new());
        metrics.database_up.set(active.is_ok().into());
        for (state, count) in
            active.into_iter().flat_map(|(queued, running)| [("queued", queued), ("running", running)])
        {
            metrics.runs.get_or_create(&[("state", state.into())]).set(count);
        }
        prometheus_client::encoding::text::encode(&mut text, &metrics.registry).expect("a string takes any text");
        text
    }
}
