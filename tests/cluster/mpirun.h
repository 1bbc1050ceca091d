#pragma once

#include <string>

namespace gpuidx::test {

// The start of a command line that runs gpuidx-mpi on this many ranks, all on this machine. The
// job's files, which include the ranks' sockets and shared memory, go in the present folder.
inline std::string mpirun(unsigned ranks) {
  return "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
         "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none "
         "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo "
         "OMPI_MCA_plm_rsh_agent= OMPI_MCA_odls_base_sigkill_timeout=0 "
         "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl_vader_backing_directory=$PWD "
         "OMPI_MCA_orte_tmpdir_base=$PWD " GPUIDX_MPIRUN " -n " +
         std::to_string(ranks) + " gpuidx-mpi ";
}

}  // namespace gpuidx::test
