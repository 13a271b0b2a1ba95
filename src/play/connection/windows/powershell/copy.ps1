# win_copy and win_template. Beside dest, force and backup, a call has one of these:
#
#   remote_src          a file or folder on this host
#   _original_basename  the name of one file from the control node, which is empty for `content`
#   inner_file          a file's path within a folder that is being copied to dest
#   inner_folder        a folder's
#
# A file from the control node has its checksum and size, and for --diff the side `after`. If its
# content is needed and did not come, the result is _needs_content.

# Adds a side of a diff, under the names that say why it is left out if it is long or binary.
function Add-DiffSide($Diff, [string]$Side, [string]$Prefix, [string]$Path) {
  $largestFile = 104448
  if ([IO.FileInfo]::new($Path).Length -gt $largestFile) {
    $Diff["${Prefix}_larger"] = $largestFile
    return
  }
  $text = $utf8.GetString([IO.File]::ReadAllBytes($Path))
  if ($text.IndexOf([char]0) -ge 0) { $Diff["${Prefix}_binary"] = 1 } else { $Diff[$Side] = $text }
}

function Get-ContentDiff($Source, [string]$Path) {
  $diff = @{ after_header = $Path }
  if ([IO.File]::Exists($Path)) {
    $diff.before_header = $Path
    Add-DiffSide $diff 'before' 'dst' $Path
  } else {
    $diff.before = ''
  }
  if ($Source.path) { Add-DiffSide $diff 'after' 'src' $Source.path } else { $diff += $Source.after }
  $diff
}

function Test-NeedsWriting($Call, $Source, [string]$Path) {
  $entry = Get-Entry $Path
  if ($null -eq $entry) { return $true }
  if ($entry -is [IO.DirectoryInfo]) { throw "cannot write the file '$Path': a folder has that name" }
  $Call.arguments.force -and ($entry.Length -ne $Source.size -or (Get-Checksum $Path) -ne $Source.checksum)
}

function Backup-File([string]$Path) {
  $time = [DateTime]::Now.ToString('yyyyMMdd-HHmmss', [CultureInfo]::InvariantCulture)
  $backup = "$Path.$PID.$time.bak"
  # One PowerShell runs a whole loop, which may write a file twice in a second.
  for ($count = 2; [IO.File]::Exists($backup); $count++) { $backup = "$Path.$PID.$time-$count.bak" }
  [IO.File]::Copy($Path, $backup)
  $backup
}

# The file that is replaced keeps its permissions, and stays read-only if it was.
function Move-IntoPlace([string]$Draft, [string]$Path) {
  $entry = Get-Entry $Path
  if ($null -eq $entry) { return [IO.File]::Move($Draft, $Path) }
  $wasReadOnly = Test-Attribute $entry ReadOnly
  Set-ReadOnly $entry $false
  try {
    [IO.File]::Replace($Draft, $Path, [NullString]::Value)
  } finally {
    if ($wasReadOnly) { Set-ReadOnly (Get-Entry $Path) $true }
  }
}

# The draft lies beside the file, so that it gets that folder's permissions and moves in one step.
function Write-File($Call, $Source, [string]$Path, $Result) {
  $draft = [IO.Path]::Combine([IO.Path]::GetDirectoryName($Path), "drover-$([IO.Path]::GetRandomFileName())")
  try {
    if ($Source.path) {
      [IO.File]::Copy($Source.path, $draft)
      Set-ReadOnly (Get-Entry $draft) $false
    } else {
      Save-Content $Call $draft
    }
    if ((Get-Checksum $draft) -ne $Source.checksum) { throw 'its source changed while it was copied' }
    if ($Call.arguments.backup -and [IO.File]::Exists($Path)) { $Result.backup_file = Backup-File $Path }
    Move-IntoPlace $draft $Path
  } catch {
    throw "cannot write '$Path': $($_.Exception.GetBaseException().Message)"
  } finally {
    if ([IO.File]::Exists($draft)) { [IO.File]::Delete($draft) }
  }
}

function Update-File($Call, $Source, [string]$Path, $Result) {
  $Path = Resolve-Link $Path
  if (-not (Test-NeedsWriting $Call $Source $Path)) { return }
  if (-not ($Call.check_mode -or $Call.has_content -or $Source.path)) {
    $Result._needs_content = $true
    return
  }
  $diffs = @(if ($Call.diff_mode) { Get-ContentDiff $Source $Path })
  if (-not $Call.check_mode) {
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($Path))
    Write-File $Call $Source $Path $Result
  }
  $Result.changed = $true
  if ($diffs) { $Result.diff += $diffs }
}

function Get-RemoteSource([string]$Path) {
  $Path = Resolve-Link $Path
  @{ path = $Path; checksum = Get-Checksum $Path; size = [IO.FileInfo]::new($Path).Length }
}

function Copy-OneFile($Call, $Source, [string]$Name, $Result) {
  $path = Resolve-PathOption $Call.arguments.dest
  if ((Test-EndsInSlash $Call.arguments.dest) -or [IO.Directory]::Exists($path)) {
    if (-not $Name) { throw "'$path' is a folder, and 'content' needs the name of a file" }
    if ($Name.IndexOfAny([IO.Path]::GetInvalidFileNameChars()) -ge 0) { throw "Windows allows no file named '$Name'" }
    $path = [IO.Path]::Combine($path, $Name)
  } elseif (-not $Call.check_mode) {
    $folder = [IO.Path]::GetDirectoryName($path)
    if (-not [IO.Directory]::Exists($folder)) {
      throw "the folder '$folder' does not exist; win_file makes it, as does a dest that ends in a backslash"
    }
  }
  $Result.operation = 'file_copy'
  $Result.dest = $path
  $Result.checksum = $Source.checksum
  $Result.size = $Source.size
  if ($Name) { $Result.original_basename = $Name }
  Update-File $Call $Source $path $Result
  if ($Result.diff) { $Result.diff = $Result.diff[0] }
}

function Copy-RemoteFolder($Call, [IO.DirectoryInfo]$Folder, [string]$Path, $Result) {
  if (Confirm-Folder $Path $Call.check_mode) { $Result.changed = $true }
  foreach ($entry in $Folder.GetFileSystemInfos()) {
    $inner = [IO.Path]::Combine($Path, $entry.Name)
    if ($entry -is [IO.FileInfo]) {
      Update-File $Call (Get-RemoteSource $entry.FullName) $inner $Result
    } elseif (Test-Link $entry) {
      throw "cannot copy '$($entry.FullName)', which is a link to a folder"
    } else {
      Copy-RemoteFolder $Call $entry $inner $Result
    }
  }
}

function Copy-RemoteSource($Call, $Result) {
  $options = $Call.arguments
  $path = Resolve-PathOption $options.remote_src
  $entry = Get-Entry $path
  if ($null -eq $entry) { throw "cannot copy '$path': the host has no such file or folder" }
  $Result.src = $path
  if ($entry -is [IO.FileInfo]) { return Copy-OneFile $Call (Get-RemoteSource $path) $entry.Name $Result }

  $dest = Resolve-PathOption $options.dest
  $Result.operation = 'folder_copy'
  $Result.dest = $dest
  if (-not (Test-EndsInSlash $options.remote_src)) { $dest = [IO.Path]::Combine($dest, $entry.Name) }
  $inside = $path.TrimEnd([IO.Path]::DirectorySeparatorChar) + [IO.Path]::DirectorySeparatorChar
  if ($dest.StartsWith($inside, [StringComparison]::OrdinalIgnoreCase)) { throw "cannot copy '$path' into itself" }
  Copy-RemoteFolder $Call $entry $dest $Result
}

# The inner path is no option, so a %NAME% in it stays as it is.
function Join-InnerPath([string]$Dest, [string]$Inner) {
  [IO.Path]::Combine((Resolve-PathOption $Dest), $Inner.Replace([char]'/', [IO.Path]::DirectorySeparatorChar))
}

function Invoke-CopyModule($Call, $Result) {
  $options = $Call.arguments
  if ($options.ContainsKey('remote_src')) {
    Copy-RemoteSource $Call $Result
  } elseif ($options.ContainsKey('inner_folder')) {
    $Result.changed = Confirm-Folder (Join-InnerPath $options.dest $options.inner_folder) $Call.check_mode
  } elseif ($options.ContainsKey('inner_file')) {
    Update-File $Call $options (Join-InnerPath $options.dest $options.inner_file) $Result
  } else {
    if ($options.src) { $Result.src = $options.src }
    Copy-OneFile $Call $options $options._original_basename $Result
  }
}
