#include "state_space/series_kriging.hpp"

#include <algorithm>

#include "jobs/series_kriging.hpp"
#include "state_space/scope.hpp"

namespace tailgp {

SeriesKriging::SeriesKriging(Device& device, const Structure& structure)
    : device_(device), form_(state_form_of(structure)) {}

void SeriesKriging::run(const Kriging& kriging, std::span<const KrigingCase> cases) {
  items_.clear();
  int largest = 0;
  for (const KrigingCase& one : cases) {
    items_.push_back(one.item);
    largest = std::max(largest, one.item.size + one.item.target_count);
  }
  device_.launch(SeriesKrigingJob{kriging, form_, device_items_.mirror(items_), largest, device_.available_memory()},
                 std::ssize(items_));
}

}  // namespace tailgp
