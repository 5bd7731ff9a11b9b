/* faults.h: ending a block kernel that has touched a bad address on `cpu`. The library installs no
 * signal handler itself; the CUDA runtime does. */
#ifndef BR_DEVICE_CPU_FAULTS_H
#define BR_DEVICE_CPU_FAULTS_H

/* For a handler of SIGSEGV and SIGBUS that was installed with SA_NODEFER. If the thread is in a
 * block kernel this does not return, and the launch fails with BR_ERROR_DEVICE. */
void br_cpu_abandon_kernel(void *address);

#endif
