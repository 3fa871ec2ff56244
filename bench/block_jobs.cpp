#include <cblas.h>
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "gpu.hpp"
#include "job.hpp"
#include "tailgp/batched.hpp"

namespace tailgp::bench {
namespace {

bool on_gpu(const Problem& problem) { return problem.context.options().backend == Backend::cuda; }

/// In the memory of the problem's backend.
template <class T>
class Array {
 public:
  Array(const Problem& problem, std::size_t size)
      : host_(on_gpu(problem) ? 0 : size),
        device_(on_gpu(problem) ? gpu::allocate(size * sizeof(T)) : nullptr),
        values_(device_ ? static_cast<T*>(device_.get()) : host_.data(), size) {}
  Array(const Problem& problem, const std::vector<T>& values) : Array(problem, values.size()) {
    copy(values_.data(), values.data());
  }
  Array(const Array&) = delete;

  std::span<T> span() const { return values_; }

  std::vector<T> download() const {
    std::vector<T> values(values_.size());
    copy(values.data(), values_.data());
    return values;
  }

 private:
  void copy(T* to, const T* from) const {
    if (device_) return gpu::copy(to, from, values_.size_bytes());
    std::memcpy(to, from, values_.size_bytes());
  }

  std::vector<T> host_;
  std::shared_ptr<void> device_;
  std::span<T> values_;
};

struct Covariance : Job {
  explicit Covariance(const Problem& problem)
      : batch(problem.cohort.sizes(), problem.context),
        times(problem, uniform_values(batch.rows(), 1, 1)),
        matrices(problem, batch.entries()) {}

  void run() override { fill(); }
  std::vector<double> numbers() const override { return matrices.download(); }
  std::string remark(double seconds) const override {
    return fmt::format("{:.1f} GB/s", matrices.span().size_bytes() / seconds * 1e-9);
  }

  void fill() const { batch.covariance("se(t)", std::array{1.0, 0.2, 0.1}, times.span(), matrices.span()); }

  Batched batch;
  Array<double> times, matrices;
};

struct Cholesky : Covariance {
  explicit Cholesky(const Problem& problem)
      : Covariance(problem), cohort(problem.cohort), failed(problem, batch.count()) {}

  void reset() override { fill(); }
  void run() override { batch.cholesky(matrices.span(), failed.span()); }
  std::string remark(double seconds) const override { return flop_rate(cohort, 1.0 / 3, seconds); }

  Cohort cohort;
  Array<std::uint8_t> failed;
};

struct Cusolver : Cholesky {
  using Cholesky::Cholesky;

  void run() override { factor(); }

  std::function<void()> factor = gpu::batched_cholesky(matrices.span(), cohort.most);
};

struct Weights : Job {
  explicit Weights(const Problem& problem)
      : family(problem.model.family),
        batch(problem.cohort.sizes(), problem.context),
        distances(problem, uniform_values(batch.count(), 3 * problem.cohort.most, 1)),
        weights(problem, batch.count()) {}

  void run() override { batch.weights(family, distances.span(), weights.span()); }
  std::vector<double> numbers() const override { return weights.download(); }

  Family family;
  Batched batch;
  Array<double> distances, weights;
};

struct Dgemm : Job {
  explicit Dgemm(const Problem& problem)
      : cohort(problem.cohort),
        a(problem, uniform_values(cohort.most * cohort.most, 1, 1)),
        c(problem, a.span().size()),
        cublas(on_gpu(problem) ? gpu::product(a.span().data(), c.span().data(), cohort.most) : nullptr) {}

  void run() override {
    if (cublas) return cublas();
    const int n = cohort.most;
    const double* values = a.span().data();
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, 1, values, n, values, n, 0, c.span().data(), n);
  }
  std::vector<double> numbers() const override { return c.download(); }
  std::string remark(double seconds) const override { return flop_rate(cohort, 2, seconds); }

  Cohort cohort;
  Array<double> a, c;
  std::function<void()> cublas;
};

}  // namespace

std::unique_ptr<Job> jobs::covariance(const Problem& problem) { return std::make_unique<Covariance>(problem); }
std::unique_ptr<Job> jobs::cholesky(const Problem& problem) { return std::make_unique<Cholesky>(problem); }
std::unique_ptr<Job> jobs::weights(const Problem& problem) { return std::make_unique<Weights>(problem); }
std::unique_ptr<Job> jobs::cusolver(const Problem& problem) { return std::make_unique<Cusolver>(problem); }
std::unique_ptr<Job> jobs::dgemm(const Problem& problem) { return std::make_unique<Dgemm>(problem); }

std::string flop_rate(const Cohort& cohort, double operations_per_cube, double seconds) {
  double cubes = 0;
  for (const double n : cohort.sizes()) cubes += n * n * n;
  return fmt::format("{:.1f} GFLOP/s", operations_per_cube * cubes / seconds * 1e-9);
}

}  // namespace tailgp::bench
