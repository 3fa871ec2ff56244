#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "design/design.hpp"
#include "jobs/kriging.hpp"

namespace tailgp {

class Device;

/// One subject of a design, on the host.
struct SubjectOf {
  const Design* design = nullptr;  ///< null for no cells at all
  std::int64_t index = 0;

  int size() const { return design != nullptr ? static_cast<int>(design->size(index)) : 0; }
};

/// An item, and what the host knows of it.
struct KrigingCase {
  KrigingItem item;
  SubjectOf observed, targets;
  /// Cases of one key, in any call, have the same observed cells and parameters, so a solver may keep its work on
  /// them. A key of -1 promises nothing.
  std::int64_t key;
};

/// One way to factor Sigma. Calls hold the device's turn, and the results need only be in its queue when they return.
class KrigingSolver {
 public:
  virtual ~KrigingSolver() = default;

  /// Writes the distances, which are always wanted, and the other results but the draws. Only the dense solver gets
  /// cases without observed cells.
  virtual void condition(const Kriging& kriging, std::span<const KrigingCase> cases) = 0;

  /// Writes the draws alone. The cases have no targets, and their response is not read.
  virtual void draw(const Kriging& kriging, std::span<const KrigingCase> cases) = 0;
};

/// For a result of solver_for. What it keeps by key takes at most `kept_bytes`, beyond the latest subject's work.
std::unique_ptr<KrigingSolver> make_kriging_solver(Solver solver, Device& device, const Structure& structure,
                                                   std::size_t kept_bytes);

}  // namespace tailgp
