// Metrics for Prometheus. Only metric_set.cc includes prometheus-cpp. It may be shared between threads.

#ifndef SWELLGRID_CORE_SERVICE_MONITORING_METRIC_SET_H_
#define SWELLGRID_CORE_SERVICE_MONITORING_METRIC_SET_H_

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace prometheus {
class Counter;
template <typename T>
class Family;
class Histogram;
class Registry;
}  // namespace prometheus

namespace swellgrid {

// Names are given without their `swellgrid_`. Counters and histograms are valid while the set lives.
class MetricSet {
 public:
  using Labels = std::map<std::string, std::string>;
  // Each label with all of its values. Every combination starts at 0, so that `increase` sees its first
  // event.
  using Dimensions = std::map<std::string, std::vector<std::string>>;

  struct Counter {
    // An amount that is negative or not finite is dropped: it would spoil the total for good.
    void Add(const Labels& labels = {}, double amount = 1) const;

    prometheus::Family<prometheus::Counter>& family;
  };

  struct Histogram {
    void Observe(std::chrono::duration<double> time, const Labels& labels = {}) const;

    prometheus::Family<prometheus::Histogram>& family;
    std::vector<double> bounds_seconds;
  };

  // It starts with `build_info`.
  MetricSet();
  ~MetricSet();

  Counter AddCounter(const std::string& name, const std::string& help, const Dimensions& dimensions = {});
  Histogram AddHistogram(const std::string& name, const std::string& help, std::vector<double> bounds_seconds,
                         const Dimensions& dimensions = {});
  // The first call makes it.
  void SetGauge(const std::string& name, const std::string& help, double value, const Labels& labels = {});

  // In Prometheus's text format.
  std::string Text() const;

 private:
  const std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_SERVICE_MONITORING_METRIC_SET_H_
