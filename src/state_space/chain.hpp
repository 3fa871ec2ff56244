// Sigma = L S L' by the Kalman filter, and the steps that solve with it.
//
// The state moves from cell to cell by A and gains the covariance Q. A cell observes h' state plus its noise, where h
// is 1 at each term's curve and Z at the random effects. S holds the innovations' variances, and k is the gain.
// R is one series, or several in the lanes of a vector. A cell of infinite noise takes no part.
#pragma once

#include "model/layout.hpp"
#include "state_space/matern.hpp"
#include "state_space/states.hpp"
#include "tile/arena.hpp"

namespace tailgp::TAILGP_TARGET::series {

/// Some numbers for each cell, one track after the other. A GPU's threads interleave theirs.
template <class R>
struct Tracks {
  R* data;
  std::int64_t length;
  int threads;

  TAILGP_PART R& operator()(int track, int cell) const {
    return data[(track * length + cell) * (kTileThreads > 1 ? threads : 1)];
  }
  TAILGP_PART R& operator[](int cell) const { return (*this)(0, cell); }
  TAILGP_PART Tracks from(int track) const { return {&(*this)(track, 0), length, threads}; }
};

/// The numbers of one cell in all tracks.
template <class R>
struct Across {
  const Tracks<R>& tracks;
  int cell;

  TAILGP_PART R& operator[](int track) const { return tracks(track, cell); }
};

/// Takes one thread's tracks from the arena that `threads` share.
template <class R>
struct TrackSource {
  Arena& arena;
  int cells, threads, thread;

  TAILGP_INLINE Tracks<R> operator()(int count) const { return (*this)(count, cells); }

  TAILGP_INLINE Tracks<R> operator()(int count, int length) const {
    const std::int64_t padded = length / 16 * 16 + 24;  // an odd number of cache lines, to spread over the cache's sets
    R* const data = arena.take<R>(padded * count * threads);
    return {data != nullptr ? data + thread : nullptr, padded, threads};
  }
};

template <class R>
struct Chain {
  int cells;
  Tracks<R> gaps;        ///< a matern::Gap for each term, from the cell before
  Tracks<R> random;      ///< Z
  Tracks<R> gains;       ///< k
  Tracks<R> precisions;  ///< the noise before `factor`, and 1 / S after it

  TAILGP_INLINE Chain(const StateForm& form, const TrackSource<R>& take)
      : cells(take.cells),
        gaps(take(3 * form.terms)),
        random(take(form.random)),
        gains(take(form.filtered)),
        precisions(take(1)) {}
};

/// One cell of a chain, and what can be done to a state there.
template <class R, class Form>
struct Cell {
  using State = Vector<R, Form::kCapacity>;
  using Matrix = Square<R, Form::kCapacity>;

  Form form;
  const Chain<R>& chain;
  int index;

  TAILGP_PART R precision() const { return chain.precisions[index]; }
  TAILGP_PART Across<R> gain() const { return {chain.gains, index}; }

  TAILGP_PART matern::Gap<R> gap(int term) const {
    return {chain.gaps(3 * term, index), chain.gaps(3 * term + 1, index), chain.gaps(3 * term + 2, index)};
  }

  template <class T>
  TAILGP_PART matern::Disturbance<R, T::kOrder> disturbance(T term) const {
    return matern::Disturbance<R, T::kOrder>(gap(term.index));
  }

  /// value + h' v
  template <class V>
  TAILGP_PART R observe(const V& v, R value = -R{}) const {
    form.each_curve([&](int curve) { value += v[curve]; });
    each(form.random(), [&](int a) { value = math::fma(chain.random(a, index), v[form.first_random() + a], value); });
    return value;
  }

  /// v += h amount
  template <class V>
  TAILGP_PART void spread(V&& v, R amount) const {
    form.each_curve([&](int curve) { v[curve] += amount; });
    each(form.random(), [&](int a) {
      R& effect = v[form.first_random() + a];
      effect = math::fma(chain.random(a, index), amount, effect);
    });
  }

  /// v -= k amount
  template <class V>
  TAILGP_PART void correct(V&& v, R amount) const {
    each(form.filtered(), [&](int a) { v[a] = math::fma(-gain()[a], amount, v[a]); });
  }

  /// To this cell from the one before: A v, or A M A'.
  template <class Moved>
  TAILGP_PART void advance(Moved& moved) const {
    move<true>(moved);
  }

  /// From this cell to the one before: A' v, or A' M A.
  template <class Moved>
  TAILGP_PART void retreat(Moved& moved) const {
    move<false>(moved);
  }

  /// A step of L^-1 y, which returns the innovation. `miss` is minus the mean of the state.
  TAILGP_PART R innovate(State& miss, R value) const {
    const R innovation = observe(miss, value);
    correct(miss, innovation);
    return innovation;
  }

  /// A step of alpha = L^-T S^-1 innovations, which returns alpha here. With H the effect of this cell's state on it
  /// and all later cells, `score` becomes H' alpha.
  TAILGP_PART R absorb(State& score, R innovation) const {
    const R alpha = math::fma(precision(), innovation, -inner<R>(form.filtered(), gain(), score));
    spread(score, alpha);
    return alpha;
  }

  /// Likewise, `information` becomes H' Sigma^-1 H. Returns the diagonal of Sigma^-1 here.
  TAILGP_PART R absorb(Matrix& information) const {
    State pulled;
    each(form.states(), [&](int a) {
      pulled[a] = inner<R>(form.filtered(), gain(), information.row(a));
      spread(information.row(a), -pulled[a]);
    });
    const R diagonal = precision() + inner<R>(form.filtered(), gain(), pulled);
    State fresh;
    spread(fresh, precision());
    each(form.states(), [&](int b) {
      spread(information.column(b), fresh[b] - inner<R>(form.filtered(), gain(), information.column(b)));
    });
    return diagonal;
  }

 private:
  template <bool kForward, class T, class V>
  TAILGP_PART static void move_term(const matern::Transition<R, T::kStates>& a, T term, V&& v) {
    const auto place = [&](int state) { return term[kForward ? state : T::kStates - 1 - state]; };
    each(Fixed<T::kStates>{}, [&](int state) {
      R sum = a.diagonals[0] * v[place(state)];
      each(Fixed<T::kStates>{}, [&](int k) {
        if (k > 0 && state + k < T::kStates) sum = math::fma(a.diagonals[k], v[place(state + k)], sum);
      });
      v[place(state)] = sum;
    });
  }

  template <bool kForward>
  TAILGP_PART void move(State& v) const {
    form.each_term(
        [&]<class T>(T term) { move_term<kForward>(matern::Transition<R, T::kStates>(gap(term.index)), term, v); });
  }

  template <bool kForward>
  TAILGP_PART void move(Matrix& m) const {
    form.each_term([&]<class T>(T term) {
      const matern::Transition<R, T::kStates> a(gap(term.index));
      each(form.states(), [&](int b) { move_term<kForward>(a, term, m.column(b)); });
      each(form.states(), [&](int b) { move_term<kForward>(a, term, m.row(b)); });
    });
  }
};

/// Fills the gaps from the sorted inputs. `psi(j)` is a covariance parameter.
template <class R, class Form, class Psi>
TAILGP_SWEEP void measure_gaps(Form form, const Chain<R>& chain, Tracks<R> inputs, const Psi& psi) {
  form.each_term([&]<class T>(T term) {
    const R rate = 1.0 / psi(2 * term.index + 1);
    const Tracks<R> gaps = chain.gaps.from(3 * term.index);
    R before = math::splat<R>(-math::kInfinity);  // so the first cell gains the whole stationary covariance
    each(chain.cells, [&](int i) {
      const matern::Gap<R> gap = matern::gap_of<T::kOrder>(math::abs(inputs[i] - before) * rate);
      before = inputs[i];
      gaps(0, i) = gap.length;
      gaps(1, i) = gap.decay;
      gaps(2, i) = gap.tail;
    });
  });
}

/// Fills the gains and the precisions; a variance that is not positive gives NaN. With P the covariance of the state
/// given the earlier cells, it calls visit(cell, P h, the innovation's variance).
template <class R, class Form, class Psi, class Visit>
TAILGP_SWEEP void factor(Form form, const Chain<R>& chain, const Psi& psi, Visit visit) {
  Square<R, Form::kCapacity> p;
  Vector<R, Form::kCapacity> variances;
  each(form.terms(), [&](int t) { variances[t] = psi(2 * t); });
  each_lower(form.random(), [&](int a, int b) {
    const int first = form.first_random();
    p(first + a, first + b) = p(first + b, first + a) = psi(2 * form.terms() + Layout::triangle(a) + b);
  });
  Vector<R, Form::kCapacity> shared;
  each(chain.cells, [&](int i) {
    const Cell<R, Form> cell{form, chain, i};
    cell.advance(p);
    form.each_term([&]<class T>(T term) {
      const auto q = cell.disturbance(term);
      each_lower(Fixed<T::kStates>{}, [&](int a, int b) {
        p(term[b], term[a]) = p(term[a], term[b]) = math::fma(variances[term.index], q.own(a, b), p(term[a], term[b]));
      });
    });
    each(form.states(), [&](int a) { shared[a] = cell.observe(p.row(a)); });
    const R variance = cell.observe(shared, chain.precisions[i]);
    const R checked = variance >= 0x1p-1022 ? variance : math::splat<R>(math::kNotANumber);
    // A true division leaves exactly no variance in a curve that was observed without noise.
    each(form.states(), [&](int a) { cell.gain()[a] = shared[a] / variance; });
    each_lower(form.states(),
               [&](int a, int b) { p(b, a) = p(a, b) = math::fma(-shared[a], cell.gain()[b], p(a, b)); });
    chain.precisions[i] = 1.0 / checked;
    visit(cell, shared, checked);
  });
}

/// values = L^-1 values
template <class R, class Form>
TAILGP_SWEEP void whiten(Form form, const Chain<R>& chain, Tracks<R> values) {
  Vector<R, Form::kCapacity> miss;
  each(chain.cells, [&](int i) {
    const Cell<R, Form> cell{form, chain, i};
    cell.advance(miss);
    values[i] = cell.innovate(miss, values[i]);
  });
}

/// innovations' S^-1 innovations. The rounding errors are summed too, or a search would see them in a long series.
template <class R>
TAILGP_SWEEP R distance_of(const Chain<R>& chain, Tracks<R> innovations) {
  R sum{};
  R lost{};
  each(chain.cells, [&](int i) {
    const R term = innovations[i] * chain.precisions[i] * innovations[i];
    const R next = sum + term;
    const R added = next - sum;
    lost += (sum - (next - added)) + (term - added);
    sum = next;
  });
  return sum + lost;
}

}  // namespace tailgp::TAILGP_TARGET::series
