// Models and options from names and words, as the C API and Python take them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tailgp/diagnose.hpp"
#include "tailgp/model.hpp"

namespace tailgp {

/// Gathers a model one setting at a time, in any order. The names are Model's, with `nu` and `gamma` for the family.
class ModelSettings {
 public:
  /// Both throw InputError for an unknown name, and for a value that the setting cannot take.
  void set_text(std::string_view name, std::string_view text);
  void set_number(std::string_view name, double number);

  /// Throws InputError for settings that do not go together.
  Model model() const;

 private:
  Model model_;
  std::string family_ = "normal";
  std::optional<double> nu_, gamma_;
  std::optional<int> neighbours_;
};

/// These throw InputError for an unknown word.
std::size_t position_of_word(std::string_view setting, std::string_view word,
                             std::initializer_list<std::string_view> words);

/// The words stand in the order of the enumeration.
template <class Choice>
Choice choice_named(std::string_view setting, std::string_view word, std::initializer_list<std::string_view> words) {
  return static_cast<Choice>(position_of_word(setting, word, words));
}

Backend backend_named(std::string_view word);
DiagnoseBy diagnosis_named(std::string_view word);

}  // namespace tailgp
