#pragma once

namespace inkcast {

/// The width in bits of the vectors that `use_simd_target` allows.
int vector_bits();

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__)

template <class Work>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2,popcnt,prfchw,prefer-vector-width=512"),
  gnu::flatten]] auto with_avx512(const Work& work) {
  return work();
}

template <class Work>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto with_avx2(const Work& work) {
  return work();
}

/// Runs plain C++ as compiled for the machine's widest vectors, with all that it calls in the same
/// file inlined. It suits loops over lanes that sit among scalar logic. Results do not change.
template <class Work>
auto vectorised(const Work& work) {
  const int bits = vector_bits();
  if (bits == 512) return with_avx512(work);
  return bits == 256 ? with_avx2(work) : work();
}

#else

template <class Work>
auto vectorised(const Work& work) {
  return work();
}

#endif

}  // namespace inkcast
