// Stands in for kernels/runtime/workers.cc, to model more cores than the machine has. One thread
// does each share of a job in turn, and the job is taken to last as long as its slowest share.
#include <fcntl.h>
#include <sys/mman.h>

#include <chrono>
#include <cstdlib>

#include "runtime/pool.h"

namespace {

struct Totals {
  double jobs, all_shares_ms, slowest_shares_ms;
};

// They lie in a file, where the script that runs the model reads them.
Totals& totals = *static_cast<Totals*>(mmap(nullptr, sizeof(Totals), PROT_READ | PROT_WRITE,
                                            MAP_SHARED, open(getenv("TFN_TOTALS"), O_RDWR), 0));

double Now() {
  using namespace std::chrono;
  return duration<double, std::milli>(steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void tfn::Lead(Deal deal) {
  double slowest = 0;
  for (int share = 0; share < deal.shares; ++share) {
    const double start = Now();
    Hand(deal, share).WorkOnOwnShare();
    const double ms = Now() - start;
    totals.all_shares_ms += ms;
    slowest = std::max(slowest, ms);
  }
  totals.slowest_shares_ms += slowest;
  ++totals.jobs;
}

void tfn_worker(int32_t) { ++tfn::pool.workers; }
