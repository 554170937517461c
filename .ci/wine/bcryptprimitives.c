// libvips imports this function, which Wine 8 lacks.
#include <windows.h>

BOOLEAN WINAPI SystemFunction036(void* buffer, ULONG size);  // RtlGenRandom

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* buffer, SIZE_T size) {
  return SystemFunction036(buffer, (ULONG)size);
}
