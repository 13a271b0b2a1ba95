# win_file.

function Get-FileState($Entry) {
  if ($null -eq $Entry) { 'absent' } elseif ($Entry -is [IO.DirectoryInfo]) { 'directory' } else { 'file' }
}

function Update-FileTime([IO.FileSystemInfo]$Entry) {
  $now = [DateTime]::UtcNow
  $Entry.LastWriteTimeUtc = $now
  $Entry.LastAccessTimeUtc = $now
}

function Invoke-FileModule($Call, $Result) {
  $path = Resolve-PathOption $Call.arguments.path
  $entry = Get-Entry $path
  $before = Get-FileState $entry
  $state = $Call.arguments.state
  if (-not $state) {
    $state = if ($entry) { $before } elseif ([IO.Path]::HasExtension($path)) { 'file' } else { 'directory' }
  }

  switch ($state) {
    'absent' {
      if ($path -eq [IO.Path]::GetPathRoot($path)) { throw "will not remove '$path', which is a whole drive or share" }
      if ($entry -and -not $Call.check_mode) { Remove-Entry $entry }
      $Result.changed = $null -ne $entry
    }
    'directory' {
      $Result.changed = Confirm-Folder $path $Call.check_mode
    }
    'file' {
      if ($before -eq 'directory') { throw "'$path' is a folder, not a file" }
      if ($before -eq 'absent') { throw "the file '$path' does not exist; 'state: touch' or win_copy would make it" }
    }
    'touch' {
      if (-not $Call.check_mode) {
        if ($entry) { Update-FileTime $entry } else { [IO.File]::Open($path, 'CreateNew').Dispose() }
      }
      $Result.changed = $true
    }
  }
  if ($Call.diff_mode -and $Result.changed) {
    $Result.diff = @{ before = @{ path = $path; state = $before }; after = @{ path = $path; state = $state } }
  }
}
