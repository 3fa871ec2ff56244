// The whole API.
#pragma once

#include "tailgp/batched.hpp"
#include "tailgp/compare.hpp"
#include "tailgp/context.hpp"
#include "tailgp/diagnose.hpp"
#include "tailgp/each.hpp"
#include "tailgp/error.hpp"
#include "tailgp/family.hpp"
#include "tailgp/fit.hpp"
#include "tailgp/identifiability.hpp"
#include "tailgp/kernel_theory.hpp"
#include "tailgp/likelihood.hpp"
#include "tailgp/model.hpp"
#include "tailgp/parameters.hpp"
#include "tailgp/predict.hpp"
#include "tailgp/simulate.hpp"
