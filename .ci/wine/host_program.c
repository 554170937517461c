// Runs the Linux program that has this one's name, so that tests under Wine can ask exiftool and
// the like. Wine can start one directly, but then gives neither its output nor its status.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

typedef char* (*UnixFileName)(const wchar_t* path);
typedef LONG (*SpawnUnix)(char* const argv[], int wait);

static char* unix_path(const wchar_t* path) {
  return ((UnixFileName)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name"))(
      path);
}

static char* utf8(const wchar_t* text) {
  const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
  char* bytes = malloc(size);
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
  return bytes;
}

static char* unix_argument(const wchar_t* text) {
  const int is_path = text[0] && wcsncmp(text + 1, L":\\", 2) == 0;
  char* path = is_path ? unix_path(text) : NULL;
  return path ? path : utf8(text);
}

static void pass_on(const wchar_t* path, FILE* stream) {
  FILE* file = _wfopen(path, L"rb");
  _setmode(_fileno(stream), _O_BINARY);
  for (int byte; (byte = getc(file)) != EOF;) putc(byte, stream);
  fclose(file);
  DeleteFileW(path);
}

int wmain(int count, wchar_t** arguments) {
  wchar_t name[MAX_PATH], folder[MAX_PATH], output[MAX_PATH], errors[MAX_PATH];
  _wsplitpath(arguments[0], NULL, NULL, name, NULL);
  GetTempPathW(MAX_PATH, folder);
  GetTempFileNameW(folder, L"out", 0, output);
  GetTempFileNameW(folder, L"err", 0, errors);

  char* const shell[] = {"/bin/sh",
                         "-c",
                         "exec </dev/null >\"$1\" 2>\"$2\"; shift 2; exec \"$0\" \"$@\"",
                         utf8(name),
                         unix_path(output),
                         unix_path(errors)};
  char** command = calloc(ARRAYSIZE(shell) + count, sizeof(char*));
  memcpy(command, shell, sizeof shell);
  for (int i = 1; i < count; ++i) command[ARRAYSIZE(shell) + i - 1] = unix_argument(arguments[i]);

  const SpawnUnix spawn =
      (SpawnUnix)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  const LONG status = spawn(command, TRUE);
  pass_on(output, stdout);
  pass_on(errors, stderr);
  return status;
}
