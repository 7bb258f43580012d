#include "core/service/monitoring/metric_set.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <cmath>

#include "core/base/version.h"

namespace swellgrid {
namespace {

constexpr const char* kPrefix = "swellgrid_";

std::vector<MetricSet::Labels> CombinationsOf(const MetricSet::Dimensions& dimensions) {
  std::vector<MetricSet::Labels> combinations(1);
  for (const auto& [label, values] : dimensions) {
    std::vector<MetricSet::Labels> longer;
    for (const MetricSet::Labels& labels : combinations) {
      for (const std::string& value : values) longer.emplace_back(labels)[label] = value;
    }
    combinations = std::move(longer);
  }
  return combinations;
}

}  // namespace

void MetricSet::Counter::Add(const Labels& labels, double amount) const {
  if (std::isfinite(amount) && amount > 0) family.Add(labels).Increment(amount);
}

void MetricSet::Histogram::Observe(std::chrono::duration<double> time, const Labels& labels) const {
  family.Add(labels, bounds_seconds).Observe(time.count());
}

MetricSet::MetricSet() : registry_(std::make_unique<prometheus::Registry>()) {
  SetGauge("build_info", "Always 1; the label has the release.", 1, {{"version", Version()}});
}

MetricSet::~MetricSet() = default;

MetricSet::Counter MetricSet::AddCounter(const std::string& name, const std::string& help,
                                         const Dimensions& dimensions) {
  auto& family = prometheus::BuildCounter().Name(kPrefix + name).Help(help).Register(*registry_);
  for (const Labels& labels : CombinationsOf(dimensions)) family.Add(labels);
  return {family};
}

MetricSet::Histogram MetricSet::AddHistogram(const std::string& name, const std::string& help,
                                             std::vector<double> bounds_seconds,
                                             const Dimensions& dimensions) {
  auto& family = prometheus::BuildHistogram().Name(kPrefix + name).Help(help).Register(*registry_);
  for (const Labels& labels : CombinationsOf(dimensions)) family.Add(labels, bounds_seconds);
  return {family, std::move(bounds_seconds)};
}

void MetricSet::SetGauge(const std::string& name, const std::string& help, double value,
                         const Labels& labels) {
  prometheus::BuildGauge().Name(kPrefix + name).Help(help).Register(*registry_).Add(labels).Set(value);
}

std::string MetricSet::Text() const { return prometheus::TextSerializer().Serialize(registry_->Collect()); }

}  // namespace swellgrid
