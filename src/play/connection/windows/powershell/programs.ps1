# Starting programs, for `command` and `script`.

# For `creates` and `removes`, which may hold * and ?, or name a key such as HKLM:\Software\X.
function Test-Marker([string]$Text) {
  $path = [Environment]::ExpandEnvironmentVariables($Text)
  if ($path -match '[*?]' -and -not $path.StartsWith('\\?\')) { return Test-Path -Path $path }
  if ($path -match '^\w{2,}:') { return Test-Path -LiteralPath $path }
  $null -ne (Get-Entry (Resolve-PathOption $Text))
}

# 'creates' or 'removes', if that option says that the work is done.
function Get-ReasonToSkip($Options) {
  if ($Options.creates -and (Test-Marker $Options.creates)) { return 'creates' }
  if ($Options.removes -and -not (Test-Marker $Options.removes)) { return 'removes' }
}

function Start-Program($Options) {
  $start = [Diagnostics.ProcessStartInfo]::new($Options.program, $Options.words)
  $start.UseShellExecute = $false
  $start.RedirectStandardInput = $true
  $start.RedirectStandardOutput = $true
  $start.RedirectStandardError = $true
  $encoding = $utf8
  if ($Options.encoding) { $encoding = [Text.Encoding]::GetEncoding($Options.encoding) }
  $start.StandardOutputEncoding = $encoding
  $start.StandardErrorEncoding = $encoding
  # The program shares this console's code page. With the console's own UTF-8, .NET would begin
  # the program's input with a byte order mark.
  [Console]::InputEncoding = $utf8
  [Console]::OutputEncoding = $utf8

  # Windows looks for the program in the folder of the process that starts it.
  $formerFolder = [Environment]::CurrentDirectory
  if ($Options.chdir) {
    $folder = Resolve-PathOption $Options.chdir
    if (-not [IO.Directory]::Exists($folder)) { throw "cannot use '$folder' as chdir: there is no such folder" }
    [Environment]::CurrentDirectory = $folder
  }
  try {
    [Diagnostics.Process]::Start($start)
  } finally {
    [Environment]::CurrentDirectory = $formerFolder
  }
}

function Send-ProgramInput([Diagnostics.Process]$Process, [string]$Text) {
  $pipe = $Process.StandardInput.BaseStream
  $bytes = $utf8.GetBytes($Text)
  try {
    $pipe.Write($bytes, 0, $bytes.Length)
    $pipe.Dispose()
  } catch [IO.IOException] {
    # A program may end without reading its input.
  }
}

function Invoke-Program($Options, $Result) {
  try {
    $process = Start-Program $Options
  } catch [ComponentModel.Win32Exception] {
    $Result.rc = $_.Exception.GetBaseException().NativeErrorCode
    throw "cannot start '$($Options.program)': $([ComponentModel.Win32Exception]::new($Result.rc).Message)"
  }
  $Result.changed = $true
  $output = $process.StandardOutput.ReadToEndAsync()
  $errors = $process.StandardError.ReadToEndAsync()
  Send-ProgramInput $process $Options.stdin
  $Result.stdout = $output.GetAwaiter().GetResult()
  $Result.stderr = $errors.GetAwaiter().GetResult()
  $process.WaitForExit()
  $Result.rc = $process.ExitCode
  if ($Result.rc -eq 0) { return }
  $Result.failed = $true
  $Result.msg = 'non-zero return code'
}
